/*
 * lattisign: ML-DSA (FIPS 204), singly and in batches. cbindgen writes this file.
 *
 * - A call that can fail returns a status. Only LATTISIGN_OK, which is 0, is success.
 * - A pointer must be valid for its length, and unchanged until the call returns. It may be NULL if
 *   its length is 0. Any other NULL is an error.
 * - An output must not overlap an input. After an error it is untouched or zeroed.
 * - Keys never change, so threads may share them. Nothing is kept between calls, so fork is safe.
 */

#ifndef LATTISIGN_H
#define LATTISIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * Bytes in mu: the hash of a public key, a context and a message, which is all that FIPS 204 signs.
 */
#define LATTISIGN_MU_LEN 64

/**
 * A flag: use no randomness, so that a message always gets the same signature.
 */
#define LATTISIGN_DETERMINISTIC 1

/**
 * A flag: verify each signature before releasing any, against faults in the hardware.
 */
#define LATTISIGN_VERIFY_AFTER_SIGNING 2

/**
 * Computes mu for a message that comes in pieces. Only one thread at a time may use it.
 */
typedef struct lattisign_hasher lattisign_hasher;

/**
 * A private key, prepared.
 */
typedef struct lattisign_signing_key lattisign_signing_key;

/**
 * A public key, prepared.
 */
typedef struct lattisign_verifying_key lattisign_verifying_key;

/**
 * A security level.
 */
typedef uint32_t lattisign_algorithm;

/**
 * How a call turned out. A later version may add codes.
 */
typedef int32_t lattisign_status;

/**
 * Bytes that the caller owns.
 */
typedef struct {
  const uint8_t *data;
  size_t len;
} lattisign_bytes;

#define LATTISIGN_ML_DSA_44 44

/**
 * The usual choice.
 */
#define LATTISIGN_ML_DSA_65 65

#define LATTISIGN_ML_DSA_87 87

/**
 * Success. For a batch, every signature is valid.
 */
#define LATTISIGN_OK 0

/**
 * A signature is not valid.
 */
#define LATTISIGN_INVALID_SIGNATURE 1

/**
 * A pointer is NULL, and may not be.
 */
#define LATTISIGN_NULL_POINTER 2

/**
 * An output buffer is too short.
 */
#define LATTISIGN_SHORT_BUFFER 3

/**
 * An algorithm, a flag or a length is out of range, or buffers overlap.
 */
#define LATTISIGN_BAD_ARGUMENT 4

/**
 * The bytes are not a key of the kind needed.
 */
#define LATTISIGN_BAD_KEY 5

/**
 * A passphrase is missing or wrong.
 */
#define LATTISIGN_BAD_PASSPHRASE 6

/**
 * The system gave no randomness, or LATTISIGN_BACKEND names no back end that runs here.
 */
#define LATTISIGN_ENVIRONMENT 7

/**
 * A fault in the library or the hardware.
 */
#define LATTISIGN_INTERNAL 8

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Bytes in a signature, or 0 for an unknown algorithm.
 */
size_t lattisign_signature_len(lattisign_algorithm algorithm);

/**
 * Makes a new key. Like every function with `out`, it sets that to a key for you to free, or on failure to NULL.
 */
lattisign_status lattisign_signing_key_generate(lattisign_algorithm algorithm,
                                                lattisign_signing_key **out);

/**
 * The key of a 32-byte seed.
 */
lattisign_status lattisign_signing_key_from_seed(lattisign_algorithm algorithm,
                                                 const uint8_t *seed,
                                                 size_t seed_len,
                                                 lattisign_signing_key **out);

/**
 * Reads the contents of a PEM, DER or JWK file. An empty passphrase is none.
 */
lattisign_status lattisign_signing_key_load(const uint8_t *file,
                                            size_t file_len,
                                            const uint8_t *passphrase,
                                            size_t passphrase_len,
                                            lattisign_signing_key **out);

/**
 * Writes the key as PKCS#8 PEM, encrypted unless the passphrase is empty. No NUL follows.
 *
 * `*len` gets the length, even with LATTISIGN_SHORT_BUFFER: ask for it with a NULL buffer and no capacity.
 */
lattisign_status lattisign_signing_key_to_pem(const lattisign_signing_key *key,
                                              const uint8_t *passphrase,
                                              size_t passphrase_len,
                                              uint8_t *buffer,
                                              size_t capacity,
                                              size_t *len);

/**
 * The key's algorithm, or 0 for NULL.
 */
lattisign_algorithm lattisign_signing_key_algorithm(const lattisign_signing_key *key);

/**
 * The public half, which may outlive the private key.
 */
lattisign_status lattisign_signing_key_verifying_key(const lattisign_signing_key *key,
                                                     lattisign_verifying_key **out);

/**
 * Wipes and frees a key that no call is using. NULL is allowed.
 */
void lattisign_signing_key_free(lattisign_signing_key *key);

/**
 * The key in FIPS 204's raw form.
 */
lattisign_status lattisign_verifying_key_from_bytes(lattisign_algorithm algorithm,
                                                    const uint8_t *bytes,
                                                    size_t len,
                                                    lattisign_verifying_key **out);

/**
 * Reads the contents of a PEM, DER or JWK file, or of a certificate, which it does not check.
 */
lattisign_status lattisign_verifying_key_load(const uint8_t *file,
                                              size_t file_len,
                                              lattisign_verifying_key **out);

/**
 * Writes FIPS 204's raw form. `*len` is as for lattisign_signing_key_to_pem.
 */
lattisign_status lattisign_verifying_key_to_bytes(const lattisign_verifying_key *key,
                                                  uint8_t *buffer,
                                                  size_t capacity,
                                                  size_t *len);

/**
 * Writes a SubjectPublicKeyInfo as PEM. `*len` is as for lattisign_signing_key_to_pem.
 */
lattisign_status lattisign_verifying_key_to_pem(const lattisign_verifying_key *key,
                                                uint8_t *buffer,
                                                size_t capacity,
                                                size_t *len);

/**
 * The key's algorithm, or 0 for NULL.
 */
lattisign_algorithm lattisign_verifying_key_algorithm(const lattisign_verifying_key *key);

/**
 * Frees a key that no call is using. NULL is allowed.
 */
void lattisign_verifying_key_free(lattisign_verifying_key *key);

/**
 * Starts a message. The hasher may outlive the key.
 */
lattisign_status lattisign_hasher_new(const lattisign_verifying_key *key,
                                      const uint8_t *context,
                                      size_t context_len,
                                      lattisign_hasher **out);

/**
 * Takes the next piece of the message.
 */
lattisign_status lattisign_hasher_update(lattisign_hasher *hasher,
                                         const uint8_t *piece,
                                         size_t len);

/**
 * Writes the LATTISIGN_MU_LEN bytes of mu for the pieces so far. More pieces may follow.
 */
lattisign_status lattisign_hasher_mu(const lattisign_hasher *hasher, uint8_t *mu, size_t capacity);

/**
 * Frees a hasher that no call is using. NULL is allowed.
 */
void lattisign_hasher_free(lattisign_hasher *hasher);

/**
 * Writes each message's mu, end to end. The messages are as lattisign_sign_packed takes them.
 */
lattisign_status lattisign_mu_packed(const lattisign_verifying_key *key,
                                     const uint8_t *messages,
                                     size_t messages_len,
                                     const uint64_t *offsets,
                                     size_t count,
                                     const uint8_t *context,
                                     size_t context_len,
                                     size_t threads,
                                     uint8_t *mus,
                                     size_t capacity);

/**
 * Signs `count` values of mu, which lie end to end. Each signature is an ordinary one of its message.
 */
lattisign_status lattisign_sign_mu_packed(const lattisign_signing_key *key,
                                          const uint8_t *mus,
                                          size_t count,
                                          uint32_t flags,
                                          size_t threads,
                                          uint8_t *signatures,
                                          size_t capacity);

/**
 * As lattisign_verify_packed, for `count` values of mu, end to end.
 *
 * Compute them yourself: a mu that came with the signature says nothing about any message.
 */
lattisign_status lattisign_verify_mu_packed(const lattisign_verifying_key *key,
                                            const uint8_t *mus,
                                            size_t count,
                                            const uint8_t *signatures,
                                            size_t signatures_len,
                                            size_t threads,
                                            bool *valid);

/**
 * As lattisign_sign_batch, for messages that lie in one buffer, as in an Arrow column.
 *
 * There are `count + 1` offsets, unless `count` is 0. Message i runs from `offsets[i]` up to `offsets[i + 1]`.
 */
lattisign_status lattisign_sign_packed(const lattisign_signing_key *key,
                                       const uint8_t *messages,
                                       size_t messages_len,
                                       const uint64_t *offsets,
                                       size_t count,
                                       const uint8_t *context,
                                       size_t context_len,
                                       uint32_t flags,
                                       size_t threads,
                                       uint8_t *signatures,
                                       size_t capacity);

/**
 * As lattisign_verify_batch, for messages as lattisign_sign_packed takes them, and signatures end to end.
 *
 * `signatures_len` must be exactly `count` times lattisign_signature_len().
 */
lattisign_status lattisign_verify_packed(const lattisign_verifying_key *key,
                                         const uint8_t *messages,
                                         size_t messages_len,
                                         const uint64_t *offsets,
                                         size_t count,
                                         const uint8_t *signatures,
                                         size_t signatures_len,
                                         const uint8_t *context,
                                         size_t context_len,
                                         size_t threads,
                                         bool *valid);

/**
 * Writes lattisign_signature_len() bytes to `signature`.
 *
 * The context binds it to a purpose, in up to 255 bytes, and is usually empty. `flags` is usually 0.
 */
lattisign_status lattisign_sign(const lattisign_signing_key *key,
                                const uint8_t *message,
                                size_t message_len,
                                const uint8_t *context,
                                size_t context_len,
                                uint32_t flags,
                                uint8_t *signature,
                                size_t capacity);

/**
 * Writes the signature of each message, end to end, sooner than a loop would.
 *
 * It uses up to `threads` threads, the caller's included. 0 means one for each core.
 */
lattisign_status lattisign_sign_batch(const lattisign_signing_key *key,
                                      const lattisign_bytes *messages,
                                      size_t count,
                                      const uint8_t *context,
                                      size_t context_len,
                                      uint32_t flags,
                                      size_t threads,
                                      uint8_t *signatures,
                                      size_t capacity);

/**
 * LATTISIGN_OK if the signature is valid. One of the wrong length is simply invalid.
 */
lattisign_status lattisign_verify(const lattisign_verifying_key *key,
                                  const uint8_t *message,
                                  size_t message_len,
                                  const uint8_t *signature,
                                  size_t signature_len,
                                  const uint8_t *context,
                                  size_t context_len);

/**
 * LATTISIGN_OK only if all `count` signatures are valid, as they are when there are none.
 *
 * Unless it is NULL, `valid` gets `count` verdicts. Read them only after LATTISIGN_OK or LATTISIGN_INVALID_SIGNATURE.
 */
lattisign_status lattisign_verify_batch(const lattisign_verifying_key *key,
                                        const lattisign_bytes *messages,
                                        const lattisign_bytes *signatures,
                                        size_t count,
                                        const uint8_t *context,
                                        size_t context_len,
                                        size_t threads,
                                        bool *valid);

/**
 * As lattisign_verify_batch, where each message has its own key, in FIPS 204's raw form.
 *
 * A key of the wrong length makes only its own signature invalid.
 */
lattisign_status lattisign_verify_batch_multi_key(lattisign_algorithm algorithm,
                                                  const lattisign_bytes *keys,
                                                  const lattisign_bytes *messages,
                                                  const lattisign_bytes *signatures,
                                                  size_t count,
                                                  const uint8_t *context,
                                                  size_t context_len,
                                                  size_t threads,
                                                  bool *valid);

/**
 * A fixed sentence for any status. Never NULL.
 */
const char *lattisign_status_message(lattisign_status status);

/**
 * The exact cause of this thread's latest failure, in UTF-8. Never NULL. It lasts until the thread's next failure.
 */
const char *lattisign_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LATTISIGN_H */
