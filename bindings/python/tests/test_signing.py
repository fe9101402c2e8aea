import array
import ctypes
import hashlib
import io
import mmap

import lattisign
import numpy as np
import pytest
from lattisign import InvalidSignature, SigningKey


def test_signatures_are_openssls(keyforms, key, public):
    message = (keyforms.parent / "message.txt").read_bytes()
    plain, bound, hashed, mu = (
        (keyforms / f"{name}.bin").read_bytes()
        for name in ["sig-det", "sig-det-ctx", "sig-det-hashmldsa-sha512", "mu-ctx"]
    )
    hasher, digest = public.hasher(b"release-v1"), hashlib.sha512(message).digest()
    hasher.update(message[:5])
    hasher.update(memoryview(message)[5:])
    assert hasher.finish() == mu
    assert key.sign(message, deterministic=True) == plain != key.sign(message)
    assert key.sign_stream(io.BytesIO(message), b"release-v1", True) == key.sign_mu(mu, True) == bound
    assert key.sign_batch([message], b"release-v1", True) == key.sign_mu_batch([mu], True) == [bound]
    assert key.sign_batch([message], deterministic=True, verify_after_signing=True) == [plain]
    assert key.sign(message, deterministic=True, prehash="sha512") == hashed
    assert key.sign_digest_batch("SHA-512", [digest], deterministic=True) == [hashed]

    public.verify_stream(io.BytesIO(message), hashed, prehash="SHA-512")
    public.verify_mu(mu, bound)
    assert public.verify_mu_batch([mu, mu], [plain, bound]) == [False, True]
    assert public.verify_digest_batch("SHA-512", [digest] * 2, [plain, hashed]) == [False, True]
    assert public.verify_batch([message] * 2, [plain, hashed], prehash="SHA-512") == [False, True]
    for signature in [bound, plain[:-1], b""]:
        with pytest.raises(InvalidSignature):
            public.verify(message, signature)
    with pytest.raises(ValueError, match="finished"):
        hasher.update(b"more")


@pytest.mark.parametrize("threads", [1, 2, 0])
def test_batches_cross_verify_with_cryptography(algorithm, threads):
    key = SigningKey.generate(algorithm)
    theirs, messages = key.to_cryptography(), [b"%d" % i * (i % 90) for i in range(2100)]
    signatures = key.sign_batch(iter(messages), context=b"log", threads=threads)
    assert type(signatures) is list and len(set(signatures)) == len(messages)
    for message, signature in zip(messages, signatures, strict=True):
        theirs.public_key().verify(signature, message, b"log")
    signatures[5] = theirs.sign(messages[5], b"log")
    signatures[2099] = theirs.sign(messages[2099])
    verdicts = key.verifying_key().verify_batch(messages * 9, signatures * 9, context=b"log", threads=threads)
    assert verdicts.failures() == list(range(2099, 9 * 2100, 2100))


def test_any_bytes_like_object_is_its_bytes(key):
    large = bytes(range(256)) * 40_000
    mapped = mmap.mmap(-1, len(large))
    mapped.write(large)
    grid = np.arange(24, dtype="<i4").reshape(4, 6)
    things = [
        bytearray(),
        memoryview(b"abcdef")[::2],
        array.array("i", [1, 2]),
        grid,
        grid.T,
        np.ones(2, [("Oz", "<c8")]),
        np.bytes_(b"x"),
        mapped,
    ]
    expected = [key.sign(memoryview(thing).tobytes(), deterministic=True) for thing in things]
    assert [key.sign(thing, deterministic=True) for thing in things] == expected
    assert key.sign_batch((thing for thing in things), deterministic=True) == expected
    key.to_cryptography().public_key().verify(expected[-1], large)


def test_verdicts_are_a_sequence_with_no_truth_value(key, public):
    verdicts = public.verify_batch([b"a", b"b", b"c"], key.sign_batch([b"a", b"x", b"c"]))
    assert (list(verdicts), len(verdicts), verdicts[-2], verdicts[::-2]) == (
        [True, False, True],
        3,
        False,
        [True, True],
    )
    assert np.array(verdicts).tolist() == [True, False, True] and not all(verdicts) and False in verdicts
    for any_verdicts in [verdicts, verdicts[:1], public.verify_batch([], [])]:
        with pytest.raises(TypeError, match="one verdict for each"):
            bool(any_verdicts)
    with pytest.raises(InvalidSignature, match=r"1 of 3 .* index 1"):
        verdicts.raise_if_invalid()
    with pytest.raises(IndexError):
        verdicts[3]
    verdicts[::2].raise_if_invalid()


def test_bad_input_is_named(key, public):
    class Broken:
        def read(self, size):
            raise OSError("the disk failed")

    class NotReady:
        def read(self, size):
            return None

    cases = [
        (lambda: key.sign("text"), TypeError, "not str: encode"),
        (lambda: key.sign(5), TypeError, "not int"),
        (lambda: key.sign(b"m", "context"), TypeError, "not str"),
        (lambda: key.sign(b"m", bytes(256)), ValueError, "at most 255"),
        (lambda: key.sign(b"m", prehash="md5"), ValueError, "unknown hash"),
        (lambda: key.sign(np.array([b"a"], dtype=object)), TypeError, "not ndarray"),
        (lambda: key.sign(np.array([(b"a",)], dtype=[("m", "O")])), TypeError, "not ndarray"),
        (lambda: key.sign(ctypes.c_char_p(b"a")), TypeError, "not c_char_p"),
        (lambda: key.sign_batch(b"one"), TypeError, "not one bytes"),
        (lambda: key.sign_batch(b""), TypeError, "not one bytes"),
        (lambda: key.sign_batch(np.zeros(3, np.uint8)), TypeError, r"messages\[0\].*uint8"),
        (lambda: key.sign_batch([b"a", b"b", "c"]), TypeError, r"messages\[2\].*not str"),
        (lambda: key.sign_batch([b"a"], threads=-1), ValueError, "threads"),
        (lambda: key.sign_batch(1 // 0 for _ in "a"), ZeroDivisionError, "zero"),
        (lambda: key.sign_mu_batch([bytes(64)] * 2000 + [b""]), ValueError, r"mus\[2000\] has 0"),
        (lambda: key.sign_digest_batch("sha256", [bytes(64)]), ValueError, r"digests\[0\] has 64"),
        (lambda: key.sign_stream(io.StringIO("text")), TypeError, "binary mode"),
        (lambda: key.sign_stream(Broken()), OSError, "disk failed"),
        (lambda: key.sign_stream(NotReady()), BlockingIOError, "blocking"),
        (lambda: public.verify_batch([b"a", b"b"], [b"a", None]), TypeError, r"signatures\[1\]"),
        (
            lambda: public.verify_batch([b"a", b"b"], [b"a"]),
            ValueError,
            "2 messages but 1 signature: index 1",
        ),
        (lambda: lattisign.SigningKey(), TypeError, ""),
    ]
    for call, kind, words in cases:
        with pytest.raises(kind, match=words or None):
            call()


def test_each_message_may_have_its_own_key(keyforms, public):
    import pyarrow as pa

    message, signature = (
        (keyforms / "../message.txt").read_bytes(),
        (keyforms / "sig-det-ctx.bin").read_bytes(),
    )
    raw, other = public.to_bytes(), SigningKey.generate("ML-DSA-44")
    stranger, of_nothing = other.verifying_key().to_bytes(), other.sign(b"", b"release-v1")
    rows = [
        (raw, message, signature, True),
        (stranger, message, signature, False),
        (raw[:-1], message, signature, False),
        (None, message, signature, False),
        (raw, message, None, False),
        (stranger, b"", of_nothing, True),
        (stranger, None, of_nothing, False),
    ] * 200
    *columns, expected = (pa.array(column) for column in zip(*rows, strict=True))
    assert lattisign.verify_batch_multi_key("ML-DSA-44", *columns, b"release-v1") == expected.to_pylist()

    hashed = [(keyforms / "sig-det-hashmldsa-sha512.bin").read_bytes()]
    assert lattisign.verify_batch_multi_key("ML-DSA-44", [raw], [message], hashed, prehash="sha512") == [True]
    with pytest.raises(ValueError, match="1 message but 2 keys"):
        lattisign.verify_batch_multi_key("ML-DSA-44", [raw, raw], [message], hashed)
    key = lattisign.VerifyingKey.from_bytes("ML-DSA-44", raw)
    with pytest.raises(TypeError, match=r"pass its to_bytes\(\)"):
        lattisign.verify_batch_multi_key("ML-DSA-44", [key], [message], hashed)
