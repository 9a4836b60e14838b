// Speaks the protocol for one backend: node serve.cjs BACKEND [CHROMIUM PROFILES_FOLDER]
'use strict';

const {Console} = require('node:console');
const {startAdapter} = require('./adapter.cjs');
const {startInBrowser} = require('./browser.cjs');
const {findPackages} = require('./packages.cjs');
const {records} = require('./records.cjs');

const PROTOCOL = 1;

// Libraries print banners, and stdout belongs to the protocol.
globalThis.console = new Console(process.stderr);

/** A line is text or bytes. Corked, it leaves with its end in one write, and without a copy. */
function send(line) {
  process.stdout.cork();
  process.stdout.write(line);
  const sent = new Promise((resolve) => process.stdout.write('\n', resolve));
  process.stdout.uncork();
  return sent;
}

function startInNode(backend, packages) {
  const [tf] = packages.map(({entry}) => require(entry));
  return startAdapter(tf, backend);
}

async function start(backend, chromium, profiles) {
  const packages = findPackages(backend);
  const port = await (chromium ? startInBrowser(backend, packages, chromium, profiles) :
                                 startInNode(backend, packages));
  const versions = {
    ...Object.fromEntries(packages.map(({name, version}) => [name, version])),
    node: process.versions.node,
    ...port.greeting.versions,
  };
  const greeting = {protocol: PROTOCOL, ...port.greeting, versions, shares_process: true};
  await send(JSON.stringify(greeting));
  return port;
}

async function main() {
  const port = await start(...process.argv.slice(2)).catch(async (error) => {
    await send(JSON.stringify({protocol: PROTOCOL, error: error.message.split('\n')[0]}));
    process.exit(1);
  });
  for await (const line of records(process.stdin, '\n')) await send(await port.answer(line));
  process.exit(0);
}

// A plain exit runs the handlers that stop the browser; death by signal would not.
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

main();
