"""The program against real ones. LATTISIGN, OPENSSL (3.5 or later) and AGE (1.3) name the executables."""

import os
import subprocess
from pathlib import Path

import pytest


def program(variable, suffix=""):
    def run(arguments, stdin=b"", code=0):
        command = [os.environ[variable] + suffix, *arguments.split()]
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=60, check=False)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout if code == 0 else done.stdout + done.stderr

    return run


@pytest.fixture
def lattisign():
    return program("LATTISIGN")


@pytest.fixture
def openssl():
    return program("OPENSSL")


@pytest.fixture
def age():
    return program("AGE")


@pytest.fixture
def age_keygen():
    return program("AGE", "-keygen")


@pytest.fixture(params=["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"])
def algorithm(request):
    return request.param


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("message").write_bytes(b"a message\r\n\x00")
    Path("passphrase").write_text("correct hörse\n", encoding="utf-8")
