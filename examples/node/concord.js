// What both examples need: the API, loaded from the .proto files, and a table.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const definition = protoLoader.loadSync(["concord/v1/job_service.proto", "concord/v1/stream_service.proto"], {
  includeDirs: [fileURLToPath(new URL("../../proto", import.meta.url))],
  longs: Number,
  oneofs: true,
});
const api = grpc.loadPackageDefinition(definition).concord.v1;

export const metadata = new grpc.Metadata();
metadata.set("authorization", `Bearer ${process.env.CONCORD_TOKEN}`);

// For a server on loopback. Any other needs grpc.credentials.createSsl, with the cluster's ca.pem.
export function connect(service) {
  return new api[service](process.env.CONCORD_SERVER ?? "localhost:7400", grpc.credentials.createInsecure());
}

// Reads a plain CSV file, without quotes, that has a header, an id column and numbers.
export function readTable(path) {
  const [header, ...items] = readFileSync(path, "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return { schema: { columns: header.slice(1).map((name) => ({ name })) }, items };
}

export function toRows(items) {
  return {
    count: items.length,
    ids: items.map((item) => item[0]),
    values: items.flatMap((item) => item.slice(1).map((cell) => (cell.trim() ? Number(cell) : NaN))),
  };
}
