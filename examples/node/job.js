// Clusters a small table in one call: node job.js FILE K
import { connect, metadata, readTable, toRows } from "./concord.js";

const [path, k] = process.argv.slice(2);
const { schema, items } = readTable(path);
const request = { spec: { cluster: { k: Number(k ?? 0) } }, table: { schema, rows: toRows(items) } };

console.log("id,cluster,confidence");
for await (const response of connect("JobService").run(request, metadata)) {
  if (response.event === "summary") {
    console.error("sizes", ...response.summary.cluster.sizes);
  } else if (response.event === "chunk") {
    const { ids, clusters, confidences } = response.chunk.labels;
    for (const [i, id] of ids.entries()) console.log(`${id},${clusters[i]},${confidences[i].toFixed(3)}`);
  }
}
