// Runs the adapter inside a page, and relays lines to it.
'use strict';

const fs = require('node:fs');
const {openPage} = require('./chromium.cjs');

// The adapter and what it requires, each after its own dependencies.
const MODULES = ['./gpu.cjs', './ops.cjs', './tensors.cjs', './adapter.cjs'];

// DevTools drops the connection on a message of 100 MB, so long lines travel in pieces.
const PIECE_CHARACTERS = 2 ** 22;

// The next three functions run in the page.

async function startInPage(backend, sources) {
  const loaded = {};
  for (const [name, source] of sources) {
    const module = {};
    new Function('module', 'require', source)(module, (required) => loaded[required]);
    loaded[name] = module.exports;
  }
  const port = await loaded['./adapter.cjs'].startAdapter(globalThis.tf, backend);
  globalThis.relay = {port, request: '', reply: ''};
  return port.greeting;
}

async function deliver(piece, isLast, limit) {
  relay.request += piece;
  if (!isLast) return null;
  relay.reply = await relay.port.answer(relay.request);
  relay.request = '';
  return [relay.reply.slice(0, limit), relay.reply.length];
}

function collect(start, limit) {
  return relay.reply.slice(start, start + limit);
}

async function startInBrowser(backend, packages, chromium, profiles) {
  const page = await openPage(chromium, profiles);
  for (const {bundle} of packages) await page.evaluate(fs.readFileSync(bundle, 'utf8'));
  const sources = MODULES.map((name) => [name, fs.readFileSync(require.resolve(name), 'utf8')]);
  const greeting = await page.call(startInPage, backend, sources);
  greeting.versions.browser = page.product;

  async function answer(line) {
    const deliveries = [];
    for (let start = 0; start < line.length; start += PIECE_CHARACTERS) {
      const end = start + PIECE_CHARACTERS;
      deliveries.push(
          page.call(deliver, line.slice(start, end), end >= line.length, PIECE_CHARACTERS));
    }
    let [reply, length] = (await Promise.all(deliveries)).at(-1);
    while (reply.length < length) reply += await page.call(collect, reply.length, PIECE_CHARACTERS);
    return reply;
  }
  return {greeting, answer};
}

module.exports = {startInBrowser};
