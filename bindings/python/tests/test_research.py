import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from lattisign import InvalidSignature, compact, mlwr


def program(arguments, stdin=b""):
    command = [sys.executable, "-m", "lattisign", *arguments.split()]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def test_the_kem_gives_the_known_answers():
    vectors = json.loads((Path(__file__).parents[3] / "crates/lattisign-mlwr/tests/vectors.json").read_text())
    for name in ["P1", "P2", "P3", "P4"]:
        case = vectors[name]["kem"][0]
        key = mlwr.DecapsulationKey.from_seed(name, bytes.fromhex(case["dk"]))
        assert key.encapsulation_key() == mlwr.EncapsulationKey.from_bytes(name, bytes.fromhex(case["ek"]))
        keys = key.decapsulate_batch(bytes.fromhex(one["ct"]) for one in [case, *case["reject"]])
        assert [one.hex() for one in keys] == [one["key"] for one in [case, *case["reject"]]]
    shared, ciphertext = key.encapsulation_key().encapsulate()
    keys, ciphertexts = key.encapsulation_key().encapsulate_batch(9000)
    assert key.decapsulate(ciphertext) == shared and key.decapsulate_batch(ciphertexts) == keys
    with pytest.raises(ValueError, match=r"ciphertexts\[9000\]"):
        key.decapsulate_batch([*ciphertexts, b""])


def test_files_pass_to_and_from_the_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    identity, plaintext = mlwr.Identity.generate("P2"), bytes(range(256)) * 999
    Path("a.key").write_text(identity.to_key_file())
    recipient, sealed, opened = mlwr.Recipient.load(str(identity.recipient())), io.BytesIO(), io.BytesIO()
    mlwr.encrypt_stream([recipient], io.BytesIO(plaintext), sealed, armor=True)
    for file in [mlwr.encrypt([recipient], plaintext), sealed.getvalue()]:
        assert program("mlwr decrypt -k a.key", file) == plaintext
    file = program("mlwr encrypt -r a.key", plaintext)
    mlwr.decrypt_stream(
        [mlwr.Identity.generate(), mlwr.Identity.load(Path("a.key"))], io.BytesIO(file), opened
    )
    assert opened.getvalue() == mlwr.decrypt([identity], file) == plaintext
    with pytest.raises(mlwr.DecryptionError, match="cut short"):
        mlwr.decrypt([identity], file[:-1])
    sealed.close()
    with pytest.raises(ValueError, match="closed file"):
        mlwr.encrypt_stream([recipient], io.BytesIO(plaintext), sealed)


def test_compact_files_pass_to_and_from_the_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program("compact keygen --alg hufu-1 -o a.key")
    key, state = (
        compact.PrivateKey.load(Path("a.key")),
        compact.State.prepare("hufu-1", Path("a.pub"), bits=192),
    )
    public, bare = key.public_key(), key.sign(b"m", bare=True)
    assert public.to_bytes() == Path("a.pub").read_bytes() and int(state.soundness_bits) == 248
    with pytest.raises(compact.MissingExtraData):
        state.verify(b"m", bare)
    Path("state").write_bytes(state.to_bytes())
    program("compact verify -k state --attached -", compact.attach("hufu-1", b"m", public.extend(b"m", bare)))

    message, signature = compact.detach("hufu-1", program("compact sign -k a.key --attached -", b"m"))
    for verifier in [public, compact.State.load(Path("state"))]:
        verifier.verify(message, signature)
        assert verifier.verify_batch([b"m", b"x"], [signature] * 2) == [True, False]
    both = state.with_key(bytes(len(public.to_bytes())))
    both.verify(b"m", signature, signer=public.fingerprint)
    with pytest.raises(InvalidSignature):
        both.verify(b"m", signature, signer=both.fingerprints[1])
    with pytest.raises(ValueError, match="signer"):
        both.verify(b"m", signature)
