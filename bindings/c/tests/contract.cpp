// The header's promises, from C++. The argument is a folder of files that OpenSSL wrote for one ML-DSA-44 key.
#include <lattisign.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

#define CHECK(condition)                                                                        \
    if (!(condition)) {                                                                         \
        std::fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, lattisign_last_error()); \
        std::exit(1);                                                                           \
    }
#define ALL(bytes) (bytes).data(), (bytes).size()

using Bytes = std::vector<uint8_t>;

static std::string folder;

static Bytes file(const char *name) {
    std::ifstream stream(folder + "/" + name, std::ios::binary);
    CHECK(stream);
    return Bytes(std::istreambuf_iterator<char>(stream), {});
}

static Bytes text(const std::string &string) { return Bytes(string.begin(), string.end()); }

static void key_forms(const lattisign_signing_key *key, const lattisign_verifying_key *public_key) {
    size_t len = 0;
    CHECK(lattisign_signing_key_to_pem(key, nullptr, 0, nullptr, 0, &len) == LATTISIGN_SHORT_BUFFER);
    Bytes pem(len), raw(1312), public_pem = file("pub.pem"), seed = file("seed.raw");
    CHECK(lattisign_signing_key_to_pem(key, nullptr, 0, ALL(pem), &len) == LATTISIGN_OK && pem == file("seed.pem"));
    CHECK(lattisign_verifying_key_to_bytes(public_key, ALL(raw), &len) == LATTISIGN_OK && raw == file("pub.raw"));
    CHECK(lattisign_verifying_key_to_bytes(public_key, raw.data(), 1311, &len) == LATTISIGN_SHORT_BUFFER && len == 1312);

    lattisign_signing_key *other = nullptr;
    lattisign_verifying_key *other_public = nullptr;
    CHECK(lattisign_verifying_key_from_bytes(44, ALL(raw), &other_public) == LATTISIGN_OK);
    Bytes written(public_pem.size());
    CHECK(lattisign_verifying_key_to_pem(other_public, ALL(written), &len) == LATTISIGN_OK && written == public_pem);
    lattisign_verifying_key_free(other_public);
    CHECK(lattisign_verifying_key_from_bytes(65, ALL(raw), &other_public) == LATTISIGN_BAD_KEY && !other_public);

    Bytes passphrase = text("secret"), locked(1000);
    CHECK(lattisign_signing_key_from_seed(44, ALL(seed), &other) == LATTISIGN_OK);
    CHECK(lattisign_signing_key_to_pem(other, ALL(passphrase), ALL(locked), &len) == LATTISIGN_OK);
    lattisign_signing_key_free(other);
    CHECK(lattisign_signing_key_load(locked.data(), len, nullptr, 0, &other) == LATTISIGN_BAD_PASSPHRASE && !other);
    CHECK(lattisign_signing_key_load(locked.data(), len, ALL(passphrase), &other) == LATTISIGN_OK);
    CHECK(lattisign_signing_key_to_pem(other, nullptr, 0, ALL(pem), &len) == LATTISIGN_OK && pem == file("seed.pem"));
    lattisign_signing_key_free(other);
    CHECK(lattisign_signing_key_load(ALL(public_pem), nullptr, 0, &other) == LATTISIGN_BAD_KEY);
    CHECK(std::strstr(lattisign_last_error(), "only a public key"));
}

static void signatures(const lattisign_signing_key *key, const lattisign_verifying_key *public_key) {
    Bytes message = file("../message.txt"), context = text("release-v1"), theirs = file("sig-hedged-ctx.bin"), ours(2420);
    CHECK(lattisign_sign(key, ALL(message), ALL(context), LATTISIGN_DETERMINISTIC, ALL(ours)) == LATTISIGN_OK);
    CHECK(ours == file("sig-det-ctx.bin"));
    CHECK(lattisign_verify(public_key, ALL(message), ALL(theirs), ALL(context)) == LATTISIGN_OK);
    CHECK(lattisign_verify(public_key, ALL(message), ALL(theirs), nullptr, 0) == LATTISIGN_INVALID_SIGNATURE);
    CHECK(lattisign_verify(public_key, ALL(message), nullptr, 0, ALL(context)) == LATTISIGN_INVALID_SIGNATURE);

    constexpr size_t count = 100;
    Bytes buffer(count * 2420);
    std::vector<lattisign_bytes> messages(count), parts(count);
    for (size_t i = 0; i < count; i++) {
        messages[i] = {i ? theirs.data() : nullptr, i};
        parts[i] = {&buffer[i * 2420], 2420};
    }
    bool valid[count];
    CHECK(lattisign_sign_batch(key, ALL(messages), nullptr, 0, LATTISIGN_VERIFY_AFTER_SIGNING, 0, ALL(buffer)) == LATTISIGN_OK);
    CHECK(lattisign_verify_batch(public_key, messages.data(), ALL(parts), nullptr, 0, 2, valid) == LATTISIGN_OK);
    buffer[99 * 2420] ^= 1;
    parts[7].len--;
    CHECK(lattisign_verify_batch(public_key, messages.data(), ALL(parts), nullptr, 0, 2, valid) == LATTISIGN_INVALID_SIGNATURE);
    for (size_t i = 0; i < count; i++) {
        CHECK(valid[i] == (i != 7 && i != 99));
    }

    Bytes raw = file("pub.raw"), stranger(raw.size());
    std::vector<lattisign_bytes> keys(count, {ALL(raw)});
    keys[3] = {ALL(stranger)};
    keys[4].len--;
    CHECK(lattisign_verify_batch_multi_key(44, keys.data(), messages.data(), ALL(parts), nullptr, 0, 1, valid) == LATTISIGN_INVALID_SIGNATURE);
    for (size_t i = 0; i < count; i++) {
        CHECK(valid[i] == (i != 3 && i != 4 && i != 7 && i != 99));
    }
}

static void packed_and_mu(const lattisign_signing_key *key, const lattisign_verifying_key *public_key) {
    Bytes message = file("../message.txt"), context = text("release-v1"), theirs = file("sig-det-ctx.bin");
    Bytes mu(LATTISIGN_MU_LEN), their_mu = file("mu-ctx.bin");
    lattisign_hasher *hasher;
    CHECK(lattisign_hasher_new(public_key, ALL(context), &hasher) == LATTISIGN_OK);
    for (const uint8_t &byte : message) {
        CHECK(lattisign_hasher_mu(hasher, ALL(mu)) == LATTISIGN_OK && mu != their_mu);
        CHECK(lattisign_hasher_update(hasher, &byte, 1) == LATTISIGN_OK);
    }
    CHECK(lattisign_hasher_mu(hasher, mu.data(), 63) == LATTISIGN_SHORT_BUFFER);
    CHECK(lattisign_hasher_mu(hasher, ALL(mu)) == LATTISIGN_OK && mu == their_mu);
    lattisign_hasher_free(hasher);

    // A slice of a longer buffer: "ab", an empty message, and then OpenSSL's.
    Bytes buffer = text("..ab" + std::string(message.begin(), message.end()) + "."), mus(3 * 64), ours(3 * 2420), by_mu(ours);
    uint64_t offsets[] = {2, 4, 4, 4 + message.size()};
    CHECK(lattisign_sign_packed(key, ALL(buffer), offsets, 3, ALL(context), LATTISIGN_DETERMINISTIC, 1, ALL(ours)) == LATTISIGN_OK);
    CHECK(Bytes(ours.end() - 2420, ours.end()) == theirs);
    CHECK(lattisign_mu_packed(public_key, ALL(buffer), offsets, 3, ALL(context), 1, ALL(mus)) == LATTISIGN_OK);
    CHECK(Bytes(mus.end() - 64, mus.end()) == their_mu);
    CHECK(lattisign_sign_mu_packed(key, mus.data(), 3, LATTISIGN_DETERMINISTIC, 2, ALL(by_mu)) == LATTISIGN_OK && by_mu == ours);

    bool valid[3], valid_by_mu[3];
    for (lattisign_status expected : {LATTISIGN_OK, LATTISIGN_INVALID_SIGNATURE}) {
        CHECK(lattisign_verify_packed(public_key, ALL(buffer), offsets, 3, ALL(ours), ALL(context), 1, valid) == expected);
        CHECK(lattisign_verify_mu_packed(public_key, mus.data(), 3, ALL(ours), 1, valid_by_mu) == expected);
        CHECK(valid[0] && valid[1] == (expected == LATTISIGN_OK) && valid[2] && !std::memcmp(valid, valid_by_mu, sizeof valid));
        ours[2420] ^= 1;
    }

    uint64_t falling[] = {2, 1}, beyond[] = {0, buffer.size() + 1};
    for (lattisign_status status : {
             lattisign_sign_packed(key, ALL(buffer), falling, 1, nullptr, 0, 0, 1, ALL(ours)),
             lattisign_sign_packed(key, ALL(buffer), offsets, SIZE_MAX, nullptr, 0, 0, 1, ALL(ours)),
             lattisign_sign_packed(key, ALL(ours), offsets, 1, nullptr, 0, 0, 1, ALL(ours)),
             lattisign_mu_packed(public_key, ALL(buffer), beyond, 1, nullptr, 0, 1, ALL(mus)),
             lattisign_sign_mu_packed(key, mus.data(), SIZE_MAX / 2, 0, 1, ours.data(), SIZE_MAX),
             lattisign_verify_mu_packed(public_key, ALL(mus), ALL(ours), 1, valid),
             lattisign_verify_packed(public_key, ALL(buffer), offsets, 2, ALL(ours), ALL(context), 1, valid),
             lattisign_verify_mu_packed(public_key, mus.data(), 3, ours.data(), ours.size() - 1, 1, valid),
         }) {
        CHECK(status == LATTISIGN_BAD_ARGUMENT);
    }
    for (lattisign_status status : {
             lattisign_hasher_new(nullptr, nullptr, 0, &hasher),
             lattisign_hasher_update(nullptr, ALL(mu)),
             lattisign_hasher_mu(nullptr, ALL(mu)),
             lattisign_sign_packed(key, ALL(buffer), nullptr, 1, nullptr, 0, 0, 1, ALL(ours)),
             lattisign_sign_mu_packed(key, nullptr, 1, 0, 1, ALL(ours)),
         }) {
        CHECK(status == LATTISIGN_NULL_POINTER);
    }
    CHECK(lattisign_sign_mu_packed(key, ALL(mus), 0, 1, ALL(ours)) == LATTISIGN_SHORT_BUFFER);
    CHECK(ours == by_mu && !hasher);
    CHECK(lattisign_sign_packed(key, nullptr, 0, nullptr, 0, nullptr, 0, 0, 1, nullptr, 0) == LATTISIGN_OK);
    lattisign_hasher_free(nullptr);
}

static void bad_arguments(const lattisign_signing_key *key, const lattisign_verifying_key *public_key) {
    Bytes out(2420, 7), long_context(256);
    const uint8_t *some = long_context.data();
    lattisign_bytes hole[] = {{some, 1}, {nullptr, 1}};
    lattisign_signing_key *made;
    lattisign_verifying_key *made_public;
    size_t len;
    for (lattisign_status status : {
             lattisign_signing_key_generate(65, nullptr),
             lattisign_signing_key_from_seed(65, nullptr, 32, &made),
             lattisign_signing_key_load(nullptr, 1, nullptr, 0, &made),
             lattisign_signing_key_load(some, 1, nullptr, 1, &made),
             lattisign_signing_key_to_pem(nullptr, nullptr, 0, ALL(out), &len),
             lattisign_signing_key_to_pem(key, nullptr, 0, nullptr, 9999, &len),
             lattisign_signing_key_to_pem(key, nullptr, 0, ALL(out), nullptr),
             lattisign_signing_key_verifying_key(nullptr, &made_public),
             lattisign_verifying_key_from_bytes(44, nullptr, 1312, &made_public),
             lattisign_verifying_key_load(nullptr, 1, &made_public),
             lattisign_verifying_key_to_bytes(nullptr, ALL(out), &len),
             lattisign_verifying_key_to_pem(nullptr, ALL(out), &len),
             lattisign_sign(nullptr, some, 1, nullptr, 0, 0, ALL(out)),
             lattisign_sign(key, nullptr, 1, nullptr, 0, 0, ALL(out)),
             lattisign_sign(key, some, 1, nullptr, 1, 0, ALL(out)),
             lattisign_sign(key, some, 1, nullptr, 0, 0, nullptr, 2420),
             lattisign_sign_batch(key, nullptr, 1, nullptr, 0, 0, 1, ALL(out)),
             lattisign_verify(nullptr, some, 1, ALL(out), nullptr, 0),
             lattisign_verify(public_key, some, 1, nullptr, 2420, nullptr, 0),
             lattisign_verify_batch_multi_key(44, nullptr, hole, hole, 1, nullptr, 0, 1, nullptr),
             lattisign_verify_batch(public_key, hole, nullptr, 1, nullptr, 0, 1, nullptr),
             lattisign_verify_batch(public_key, hole, hole, 2, nullptr, 0, 1, nullptr),
         }) {
        CHECK(status == LATTISIGN_NULL_POINTER);
    }
    CHECK(std::string(lattisign_last_error()) == "messages[1] is NULL");
    CHECK(lattisign_sign(key, some, 1, nullptr, 0, 0, out.data(), 2419) == LATTISIGN_SHORT_BUFFER);
    for (lattisign_status status : {
             lattisign_signing_key_generate(0, &made),
             lattisign_sign(key, some, 1, ALL(long_context), 0, ALL(out)),
             lattisign_sign(key, some, 1, nullptr, 0, 4, ALL(out)),
             lattisign_sign(key, some, SIZE_MAX, nullptr, 0, 0, ALL(out)),
             lattisign_sign(key, &out[2419], 1, nullptr, 0, 0, ALL(out)),
             lattisign_sign_batch(key, hole, SIZE_MAX / 2, nullptr, 0, 0, 1, ALL(out)),
         }) {
        CHECK(status == LATTISIGN_BAD_ARGUMENT);
    }
    CHECK(out == Bytes(2420, 7) && !made && !made_public);
    CHECK(lattisign_sign_batch(key, nullptr, 0, nullptr, 0, 0, 1, nullptr, 0) == LATTISIGN_OK);
    CHECK(!lattisign_signature_len(1) && !lattisign_signing_key_algorithm(nullptr) && *lattisign_status_message(-1));
    lattisign_signing_key_free(nullptr);
    lattisign_verifying_key_free(nullptr);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    folder = arguments[1];
    Bytes locked = file("enc-both-pbkdf2-aes256.pem"), passphrase = text("test"), certificate = file("cert.der");
    lattisign_signing_key *key;
    lattisign_verifying_key *public_key;
    CHECK(lattisign_signing_key_load(ALL(locked), ALL(passphrase), &key) == LATTISIGN_OK);
    CHECK(lattisign_verifying_key_load(ALL(certificate), &public_key) == LATTISIGN_OK);
    CHECK(lattisign_signing_key_algorithm(key) == 44 && lattisign_verifying_key_algorithm(public_key) == 44);

    // They share the keys, and each has its own last error.
    std::thread threads[] = {
        std::thread(key_forms, key, public_key),
        std::thread(signatures, key, public_key),
        std::thread(packed_and_mu, key, public_key),
        std::thread(bad_arguments, key, public_key),
    };
    for (std::thread &thread : threads) {
        thread.join();
    }
    lattisign_signing_key_free(key);
    lattisign_verifying_key_free(public_key);
    std::puts("the C library keeps its contract");
}
