/* Signs three records, verifies them, and catches a changed one.
 *
 *     cc batch.c $(pkg-config --cflags --libs lattisign)
 */
#include <lattisign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 3 };

static void require(lattisign_status status) {
    if (status != LATTISIGN_OK) {
        fprintf(stderr, "lattisign: %s\n", lattisign_last_error());
        exit(1);
    }
}

static lattisign_bytes text(const char *string) {
    return (lattisign_bytes){(const uint8_t *)string, strlen(string)};
}

int main(void) {
    lattisign_signing_key *key;
    lattisign_verifying_key *public_key;
    require(lattisign_signing_key_generate(LATTISIGN_ML_DSA_65, &key));
    require(lattisign_signing_key_verifying_key(key, &public_key));

    lattisign_bytes records[COUNT] = {text("door opened"), text("door closed"), text("alarm set")};
    size_t len = lattisign_signature_len(LATTISIGN_ML_DSA_65);
    uint8_t *buffer = malloc(COUNT * len);
    require(lattisign_sign_batch(key, records, COUNT, NULL, 0, 0, 1, buffer, COUNT * len));

    lattisign_bytes signatures[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        signatures[i] = (lattisign_bytes){buffer + i * len, len};
    }
    require(lattisign_verify_batch(public_key, records, signatures, COUNT, NULL, 0, 1, NULL));

    bool valid[COUNT];
    records[1] = text("door left open");
    lattisign_status status = lattisign_verify_batch(public_key, records, signatures, COUNT, NULL, 0, 1, valid);
    printf("%s: %d %d %d\n", lattisign_status_message(status), valid[0], valid[1], valid[2]);

    free(buffer);
    lattisign_verifying_key_free(public_key);
    lattisign_signing_key_free(key);
    return status == LATTISIGN_INVALID_SIGNATURE ? 0 : 1;
}
