// Sends a table to a new stream in batches, and prints the labels as they come: node stream.js FILE K
import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { connect, metadata, readTable, toRows } from "./concord.js";

const BATCH = 20;
const [path, k] = process.argv.slice(2);
const { schema, items } = readTable(path);
const streams = connect("StreamService");
const call = (method, request) => promisify(streams[method]).call(streams, request, metadata);

const { stream } = await call("createStream", { name: `node-${randomUUID()}`, options: { k: Number(k ?? 0) } });

function* requests() {
  // With a producer and sequence numbers, a batch that is sent again after a failure counts once.
  yield { stream: stream.id, producer: randomUUID(), schema, pace: true };
  for (let first = 0; first < items.length; first += BATCH) {
    yield { sequence: first / BATCH + 1, rows: toRows(items.slice(first, first + BATCH)) };
  }
}

try {
  console.log("id,cluster");
  for await (const response of Readable.from(requests()).pipe(streams.appendItems(metadata))) {
    if (response.failure) throw new Error(response.failure.message);
    // A response without labels is an acknowledgement or a heartbeat.
    const first = (response.sequence - 1) * BATCH;
    const clusters = response.labels?.clusters ?? [];
    for (const [i, cluster] of clusters.entries()) console.log(`${items[first + i][0]},${cluster}`);
  }
} finally {
  await call("deleteStream", { stream: stream.id });
}
