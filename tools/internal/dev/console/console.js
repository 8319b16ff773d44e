// @ts-check

/** @typedef {{type?: string, description?: string, enum?: unknown[], default?: unknown, properties?: Record<string, Schema>, required?: string[]}} Schema */
/** @typedef {{name: string, description?: string, toolsets: string[], scope?: string, caller?: Record<string, string>, readOnly: boolean, confirm?: string, resource?: string, result: string, sql?: string, inputSchema: Schema, outputSchema: Schema}} Tool */
/** @typedef {{build: number, building: boolean, failed: boolean, problems: string, caller: string, tools: Tool[]}} State */
/** @typedef {Record<string, unknown>} Row */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const callerInput = /** @type {HTMLInputElement} */ (byId("caller"));
const filterInput = /** @type {HTMLInputElement} */ (byId("filter"));

/** @type {Tool[]} */
let tools = [];
let shownBuild = -1;
/** What was typed for each tool, so that a rebuild loses none of it. @type {Map<string, Map<string, string>>} */
const drafts = new Map();

/**
 * Strings become text nodes, so no data is ever read as HTML.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A number as the database wrote it, which a JavaScript number would not keep. */
class Digits {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/** @param {string} text @returns {Row} */
function parseExactly(text) {
  return JSON.parse(text, (_, value, /** @type {{source?: string}=} */ context = {}) =>
    typeof value === "number" ? new Digits(context.source ?? String(value)) : value);
}

/** @param {unknown} value @returns {string} */
function asJSON(value) {
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return `[${value.map(asJSON).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value).map(([name, member]) => `${JSON.stringify(name)}: ${asJSON(member)}`).join(", ")}}`;
}

const asText = (/** @type {unknown} */ value) => (typeof value === "string" ? value : asJSON(value));
const count = (/** @type {number} */ n, /** @type {string} */ noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** @param {Row[]} rows */
function table(rows) {
  const cell = (/** @type {unknown} */ value) =>
    element("td", { className: value === null ? "null" : value instanceof Digits ? "number" : "" }, asText(value));
  return element("table", {},
    element("thead", {}, element("tr", {}, ...Object.keys(rows[0]).map((name) => element("th", {}, name)))),
    element("tbody", {}, ...rows.map((row) => element("tr", {}, ...Object.values(row).map(cell)))));
}

/** @param {Tool} tool @param {Row} result */
function resultView(tool, result) {
  if (tool.result !== "many") return [table([result])];
  const rows = /** @type {Row[]} */ (result.rows);
  const note = element("p", { className: "note" }, `${count(rows.length, "row")}. ${result.message ?? ""}`);
  return rows.length > 0 ? [table(rows), note] : [note];
}

/** @param {Tool} tool @param {Map<string, string>} draft @returns {Promise<Node[]>} */
async function call(tool, draft) {
  const given = [...draft].filter(([name, value]) => value !== "" && Object.hasOwn(tool.inputSchema.properties ?? {}, name));
  if (tool.confirm && !confirm(tool.confirm.replace(/\{([^{}]*)\}/g, (_, name) => draft.get(name.trim()) || "(not given)"))) {
    return [element("p", { className: "note" }, "Not confirmed. Nothing was changed.")];
  }
  try {
    const body = JSON.stringify({ tool: tool.name, caller: callerInput.value, arguments: Object.fromEntries(given) });
    const response = await fetch("/ui/call", { method: "POST", body });
    /** @type {{result: string, error: string}} */
    const reply = response.ok ? await response.json() : { result: "", error: await response.text() };
    return reply.result ? resultView(tool, parseExactly(reply.result)) : [element("pre", { className: "error" }, reply.error)];
  } catch {
    return [element("pre", { className: "error" }, "make dev is no longer running.")];
  }
}

/** @param {string} name @param {Schema} schema @param {boolean} required @param {Map<string, string>} draft */
function field(name, schema, required, draft) {
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined);
  const example = { array: '["a", "b"]', object: '{"field": "value"}' }[schema.type ?? ""] ?? schema.type;
  const input = choices
    ? element("select", {}, ...["", ...choices].map((choice) => element("option", { value: asText(choice) }, asText(choice))))
    : element("input", { placeholder: asText(schema.default ?? example), spellcheck: false });
  Object.assign(input, { id: `argument-${name}`, required, value: draft.get(name) ?? "" });
  input.oninput = () => draft.set(name, input.value);
  return [element("label", { htmlFor: input.id }, required ? `${name} *` : name), input, element("small", {}, schema.description ?? "")];
}

/** @param {Tool} tool */
function toolView(tool) {
  const draft = drafts.get(tool.name) ?? new Map();
  drafts.set(tool.name, draft);
  const { properties = {}, required = [] } = tool.inputSchema;
  const button = element("button", { id: "call" }, "Call");
  const result = element("div", { id: "result", ariaLive: "polite" });
  const form = element("form", {}, ...Object.entries(properties).flatMap(([name, schema]) => field(name, schema, required.includes(name), draft)), button);
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    result.replaceChildren();
    result.replaceChildren(...(await call(tool, draft)));
    button.disabled = false;
  };
  const badges = [tool.readOnly ? "reads" : "writes", tool.confirm && "asks first", tool.scope && `scope ${tool.scope}`, tool.resource,
    ...Object.entries(tool.caller ?? {}).map(([param, claim]) => `${param} = the caller's ${claim}`)];
  const section = (/** @type {string} */ title, /** @type {string} */ text, open = false) =>
    element("details", { open }, element("summary", {}, title), element("pre", {}, text));
  return [
    element("h2", {}, tool.name),
    element("div", {}, ...badges.flatMap((badge) => (badge ? [element("span", { className: "badge" }, badge)] : []))),
    element("p", {}, tool.description ?? ""), form, result,
    section("SQL", tool.sql ?? "This tool is written in Go.", true),
    section("Input schema", JSON.stringify(tool.inputSchema, null, 2)),
    section("Output schema", JSON.stringify(tool.outputSchema, null, 2)),
  ];
}

const chosen = () => tools.find((tool) => `#${tool.name}` === location.hash);

function showList() {
  const matching = tools.filter((tool) => tool.name.toLowerCase().includes(filterInput.value.trim().toLowerCase()));
  const toolsets = [...new Set(matching.flatMap((tool) => tool.toolsets))].sort();
  const current = chosen();
  byId("tools").replaceChildren(...toolsets.flatMap((toolset) => [
    element("h3", {}, toolset),
    ...matching.filter((tool) => tool.toolsets.includes(toolset))
      .map((tool) => element("a", { href: `#${tool.name}`, ariaCurrent: tool === current ? "page" : null }, tool.name)),
  ]));
}

function showAll() {
  showList();
  const tool = chosen();
  const hint = tools.length > 0 ? "Choose a tool." : "There are no tools yet. Save a query in queries/, and it appears here.";
  byId("tool").replaceChildren(...(tool ? toolView(tool) : [element("p", { className: "note" }, hint)]));
}

/** @param {State} state */
function apply(state) {
  const serving = state.failed && state.tools.length > 0 ? "The files have errors. The last good build is serving" : "Serving";
  byId("status").textContent = state.building || state.build === 0 ? "Generating…" : `${serving} ${count(state.tools.length, "tool")}.`;
  if (state.build === shownBuild) return;
  if (shownBuild < 0) callerInput.value = state.caller;
  Object.assign(byId("problems"), { textContent: state.problems, hidden: state.problems === "", className: state.failed ? "failed" : "" });
  if (shownBuild < 0 || JSON.stringify(state.tools) !== JSON.stringify(tools)) {
    tools = state.tools;
    showAll();
  }
  shownBuild = state.build;
}

async function poll() {
  try {
    apply(await (await fetch("/ui/state")).json());
  } catch {
    byId("status").textContent = "make dev is not running.";
  }
  setTimeout(poll, 700);
}

addEventListener("hashchange", showAll);
filterInput.oninput = showList;
poll();
