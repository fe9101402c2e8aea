// Crosses signatures between the WebAssembly module and Node's own ML-DSA, which needs Node 25.
//
//     cargo build --release --target wasm32-unknown-unknown
//     node run.mjs target/wasm32-unknown-unknown/release/lattisign_wasm_example.wasm

import assert from "node:assert/strict";
import crypto from "node:crypto";
import { readFileSync } from "node:fs";

const wasm = (await WebAssembly.instantiate(readFileSync(process.argv[2]))).instance.exports;
const messages = ["door opened", "door closed", "alarm set"].map((text) => Buffer.from(text));
// A view ends when the module's memory grows, so make one each time.
const buffer = (start, length) => Buffer.from(wasm.memory.buffer, wasm.buffer() + start, length);

for (const [level, type] of ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87"].entries()) {
  const { privateKey, publicKey } = crypto.generateKeyPairSync(type);
  const theirs = messages.map((message) => crypto.sign(null, message, privateKey));
  const signature = (i) => buffer(128 + i * theirs[0].length, theirs[0].length);
  buffer(0, 32).set(Buffer.from(privateKey.export({ format: "jwk" }).priv, "base64url"));
  crypto.randomFillSync(buffer(32, 96));

  assert.ok(wasm.sign(level));
  messages.forEach((message, i) => assert.ok(crypto.verify(null, message, publicKey, signature(i))));

  theirs.forEach((bytes, i) => signature(i).set(bytes));
  assert.ok(wasm.verify(level));
  signature(2)[100] ^= 1;
  assert.ok(!wasm.verify(level));
  console.log(`${type}: agrees with Node`);
}
