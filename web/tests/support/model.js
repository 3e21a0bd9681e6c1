import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const USAGE = { prompt_tokens: 100, completion_tokens: 7 };
const STREAM = { "Content-Type": "text/event-stream" };

const event = (delta, finish_reason) =>
  `data: ${JSON.stringify({ choices: [{ delta, finish_reason }], usage: finish_reason && USAGE })}\n\n`;

export const say = (content) => (response, request) =>
  request.stream
    ? response.writeHead(200, STREAM).end(event({ content }, "stop"))
    : response.end(JSON.stringify({ choices: [{ message: { content } }], usage: USAGE }));

export const call = (name, args) => (response) => {
  const tool_calls = [{ index: 0, function: { name, arguments: JSON.stringify(args) } }];
  response.writeHead(200, STREAM).end(event({ tool_calls }, "tool_calls"));
};

/** Says `content`, and never ends. */
export const begin = (content) => (response) => response.writeHead(200, STREAM).write(event({ content }));
export const cutOff = (content) => (response) => response.writeHead(200, STREAM).end(event({ content }));
export const refuse = (refusal) => (response) =>
  response.writeHead(200, STREAM).end(event({ refusal }, "stop"));
export const answer = (status, body) => (response) => response.writeHead(status).end(body);

/** An OpenAI-compatible server on loopback that answers from `script`, in all of `server`'s roles. */
export async function startModel(server) {
  const model = { script: [], requests: [], open: 0 };
  const http = createServer(async (request, response) => {
    model.open += 1;
    response.on("close", () => (model.open -= 1));
    const body = await json(request);
    model.requests.push(body);
    (model.script.shift() ?? answer(418, "the script has ended"))(response, body);
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  const url = `http://127.0.0.1:${http.address().port}`;
  const lines = (role) => `${role}_endpoint = "${url}"\n${role}_model = "stand-in"\n`;
  // Without the cache, every question takes its step of the script.
  const settings = `${["llm", "vlm", "chat"].map(lines).join("")}llm_cache_enabled = false`;
  writeFileSync(join(server.scratch, "drawscope.toml"), settings);
  return Object.assign(model, { stop: () => http.close().closeAllConnections() });
}
