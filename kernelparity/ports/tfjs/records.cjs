// Splits a stream at a one-byte separator. Node's readline knows only line ends.
'use strict';

async function* records(stream, separator) {
  let pieces = [];
  for await (let chunk of stream) {
    for (let end; (end = chunk.indexOf(separator)) >= 0; chunk = chunk.subarray(end + 1)) {
      const record = Buffer.concat([...pieces, chunk.subarray(0, end)]).toString();
      pieces = [];
      yield record;
    }
    pieces.push(chunk);
  }
}

module.exports = {records};
