// @ts-check
// Uses the demo through the official TypeScript SDK: node typescript.js URL_OR_COMMAND
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const target = process.argv[2];
const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: {} }));
const updated = new Promise((resolve) => client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => resolve(params)));

if (target.endsWith("/mcp")) await client.connect(new StreamableHTTPClientTransport(new URL(target)));
else if (target.endsWith("/sse")) await client.connect(new SSEClientTransport(new URL(target)));
else await client.connect(new StdioClientTransport({ command: target, env: { DATABASE_URL: process.env.DATABASE_URL ?? "", MCP_CALLER: '{"sub":"alice"}' } }));

// Once it has the list, the SDK checks each result against its tool's outputSchema.
const { tools } = await client.listTools();
const call = (/** @type {string} */ name, args = {}) => client.callTool({ name, arguments: args });
for (const tool of tools.filter((tool) => !tool.inputSchema.required)) assert.ok(!(await call(tool.name)).isError, tool.name);

assert.deepEqual((await call("get_product", { id: 2 })).structuredContent, { id: 2, name: "Smartphone X", category: "Electronics", price: 899.5, stock: 120 });
assert.equal((await call("get_product", { id: 99 })).isError, true);
assert.deepEqual((await call("delete_product", { id: 2 })).structuredContent, { rows_affected: 1 });
await assert.rejects(client.readResource({ uri: "inventory://products/2" }), { code: -32002 });

await client.subscribeResource({ uri: "restaurant://time_slots" });
await call("book_table", { restaurant_name: "广式早茶", capacity: 4, slot_start: "2025-06-25 11:00:00" });
assert.deepEqual(await updated, { uri: "restaurant://time_slots", _meta: { "sqlcarte/event": "database_changed" } });

await client.close();
console.log(`${tools.length} tools`);
