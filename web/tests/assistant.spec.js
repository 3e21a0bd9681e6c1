/** Chat, labels and decompiling, against a scripted model. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { HOSTILE, TIMED, writePysdpFolder } from "./support/frames.js";
import { answer, begin, call, cutOff, refuse, say, startModel } from "./support/model.js";
import { button, expect, expectRefusal, link, region, tab, test as base } from "./support/test.js";

const test = base.extend({
  model: async ({ server }, use) => {
    const model = await startModel(server);
    await use(model);
    model.stop();
  },
});

const label = (category) => say(JSON.stringify({ category, detail: "By the model", confidence: 0.9 }));

async function openChat({ page, server, open }, path) {
  writeFileSync(join(server.scratch, "timed.csv"), TIMED);
  await server.run("import", "timed.csv");
  await open(path);
  await button(page, "Chat").click();
  const chat = page.getByRole("complementary", { name: "Chat" });
  async function ask(question) {
    await expect(button(chat, "Send")).toBeVisible();
    await chat.getByRole("textbox", { name: "Question" }).fill(question);
    await page.keyboard.press("Enter");
  }
  return { chat, ask };
}

test("without a model, chat says what it needs", async ({ page, server, open }) => {
  const { chat } = await openChat({ page, server, open }, "/captures/1");
  await expect(chat).toContainText("set chat_endpoint and chat_model");
  await expect(region(page, "Assistant")).toHaveCount(0);
});

test("a chat of several tool rounds links its draws, and is saved", async ({ page, server, open, model }) => {
  const { chat, ask } = await openChat({ page, server, open }, "/captures/1/explorer?draw=20");
  const sql = "SELECT marker, gpu_ns FROM draws WHERE snapshot_id = 1 ORDER BY gpu_ns DESC";
  model.script.push(
    call("get_draw_calls", { snapshot_id: 1, sort: "cost", order: "desc", limit: 5 }),
    call("make_chart", { kind: "bar", title: "Costs", sql, label: "marker", y: "gpu_ns" }),
    call("save_report", { title: "Costs", content: "Draw 30 takes 4.00 ms." }),
    say(
      `Draw 30 takes 4.00 ms, not 9.87 ms, and draw 999 is none. [This](draw:1/40), [that](http://127.0.0.1:1/x) ` +
        `![picture](/x.png) ${HOSTILE}\n\n| Draw | Time |\n|---|---|\n| 10 | 2 ms |`,
    ),
  );
  await chat.getByLabel("Pin a capture").selectOption("1");
  await ask("Why is it slow?");

  async function expectAnswer() {
    await expect(chat.getByRole("note")).toHaveText(/which no tool gave: 9.87\sms$/);
    await expect(chat.getByRole("link")).toHaveText(["chat-costs.md", "Draw 30", "This", "10"]);
    await expect(chat.locator("summary code")).toHaveText(["get_draw_calls", "make_chart", "save_report"]);
    await expect(chat.getByRole("figure", { name: "Costs" })).toContainText(/4.00 ms.*not measured/);
    await expect(chat).toContainText("400 tokens in, 28 out");
    await expect(chat.locator("img")).toHaveCount(0);
    await expect(button(chat, "Unpin timed")).toBeVisible();
  }
  await expectAnswer();
  expect(model.requests[0].messages[0].content).toContain('"selected_draw":{"api_id":20,');
  await chat.getByText("get_draw_calls").click();
  await expect(chat.locator("details[open]").getByText('"gpu_ns": 4000000')).toBeVisible();
  await link(chat, "Draw 30").click();
  await expect(page).toHaveURL(/explorer\?draw=30$/);
  await link(chat, "chat-costs.md").click();
  await expect(page.getByRole("main")).toContainText("Written by a language model");

  await page.reload();
  await expectAnswer();
  await button(chat, "New chat").click();
  await expect(chat).toContainText("Ask about your captures");
  await chat.getByRole("textbox", { name: "Question" }).fill("Half a quest");
  await button(chat, "Saved chats").click();
  await chat.getByRole("button", { name: "Why is it slow?" }).click();
  await expectAnswer();
  await expect(chat.getByRole("textbox", { name: "Question" })).toHaveValue("Half a quest");
  await button(chat, "Saved chats").click();
  await button(chat, "Delete the chat").click();
  await button(page, "Delete").click();
  await expect(chat).toContainText("No saved chats");
});

test("an answer streams and stops, and each failure is named", async ({ page, server, open, model }) => {
  const { chat, ask } = await openChat({ page, server, open }, "/captures/1");
  model.script.push(begin("First words"));
  // The commands have loaded.
  await expect(chat.getByRole("button", { name: "Breakdown" })).toBeVisible();
  await ask("/break");
  await page.keyboard.press("Enter");
  await expect(chat.getByRole("log")).toContainText("First words");
  expect(model.requests[0].messages[1].content).toContain("Break the cost of snapshot 1 down");
  await button(chat, "Stop").click();
  await expect(chat).toContainText("Stopped");
  await expect.poll(() => model.open).toBe(0);

  for (const [step, cause] of [
    [answer(401, "{}"), "401 Unauthorized: it needs a key in chat_key"],
    [answer(404, "Not here"), "check chat_endpoint and chat_model"],
    [cutOff("Half a"), "cut off before its end"],
    [answer(200, "<html>"), "malformed"],
    [refuse("I will not"), "refused to answer: I will not"],
  ]) {
    model.script.push(step);
    await ask("Again");
    await expect(chat.getByRole("alert").last()).toContainText(cause);
  }
  await expect(chat).toContainText("Half a");
});

test("a model labels and decompiles, and a correction wins", async ({
  page,
  server,
  open,
  model,
  errors,
}) => {
  const folder = writePysdpFolder(server.scratch);
  mkdirSync(join(folder, "shaders"));
  writeFileSync(join(folder, "shaders", "pipeline_101_frag.disasm"), "mov.f32f32 r0.x, c0.x\nend\n");
  await server.run("import", folder);
  await open("/captures/1/explorer?draw=1");

  await tab(page, "Shaders").click();
  const code = page.getByLabel("Shader code");
  await expect(code).toContainText("mov.f32f32");
  model.script.push(say("void main() { first(); }"), say("void main() { second(); }"));
  await button(page, "Decompile").click();
  await expect(code).toContainText("first()");
  await expect(page.getByRole("note")).toContainText("A reconstruction by stand-in");
  await button(page, "Recompile").click();
  await expect(code).toContainText("second()");
  await button(page, "DISASM").click();
  await expect(code).toContainText("mov.f32f32");

  await tab(page, "Label").click();
  model.script.push(say("Terrain, I think"), label("Terrain"));
  await button(page, "Relabel").click();
  await expect(page.getByRole("alert")).toContainText("malformed");
  await expect(region(page, "Label")).toContainText("Rules");
  await expectRefusal(errors, 400);
  await button(page, "Relabel").click();
  await expect(region(page, "Label")).toContainText(/Terrain.*A language model/);
  await button(page, "Save label").click();
  await expect(button(page, "Relabel")).toBeDisabled();

  await link(page, "Overview").click();
  model.script.push(label("VFX"), label("VFX"), label("VFX"));
  await button(page, "Label, decompile and describe").click();
  await expect(region(page, "Assistant")).toContainText("11 draws relabelled");

  await link(page, "Settings").click();
  await expect(region(page, "Models in use")).toContainText("700 tokens in, 49 out");
  await page.getByText("label_dc").click();
  const prompt = page.getByRole("form", { name: "label_dc" });
  await prompt.getByLabel("Message").fill("Ours: {draws}");
  await button(prompt, "Save the prompt").click();
  await expect(region(page, "Prompts")).toContainText("Edited");
  await button(prompt, "Reset").click();
  await expect(prompt.getByLabel("Message")).toHaveValue(/^These draws/);
});
