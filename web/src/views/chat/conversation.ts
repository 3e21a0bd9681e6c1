/** The open chat. It lives outside the sidebar, so that an answer goes on while that is closed. */

import { useSyncExternalStore } from "react";
import type { Schemas } from "../../api/client";
import { refresh } from "../../api/events";
import { ask, changeChat, type Chart, type ChatEvent, getChat, type Message } from "./api";

export interface Call {
  id: string;
  name: string;
  args: string;
  result?: string;
  error?: string | null;
  chart?: Chart | null;
  durationMs?: number | null;
}

export interface Turn {
  question: string;
  snapshotIds: number[];
  /** The answer's text and its tool calls, in order. */
  parts: (string | Call)[];
  error?: string | null;
  unsupportedFigures?: string[];
  usage?: Schemas["Usage"] | null;
  turnsLeftOut?: number;
}

interface Conversation {
  id?: string;
  turns: Turn[];
  pinned: number[];
  /** Present while an answer is on its way. */
  running?: AbortController;
}

/** So that a reload keeps the chat. */
const KEPT = "drawscope.chat";

let state: Conversation = { turns: [], pinned: [] };
const listeners = new Set<() => void>();

function set(next: Conversation) {
  state = next;
  if (next.id) sessionStorage.setItem(KEPT, next.id);
  else sessionStorage.removeItem(KEPT);
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useConversation = () => useSyncExternalStore(subscribe, () => state);

export const stop = () => state.running?.abort();

export function startNew() {
  stop();
  set({ turns: [], pinned: [] });
}

export async function open(id: string) {
  const chat = await getChat(id);
  stop();
  set({ id, turns: turnsOf(chat.messages), pinned: chat.pinned_snapshot_ids });
}

export function reopenKept() {
  const id = sessionStorage.getItem(KEPT);
  if (id && !state.id) open(id).catch(startNew);
}

export async function pin(pinned: number[]) {
  set({ ...state, pinned });
  if (state.id) await changeChat(state.id, { pinned_snapshot_ids: pinned });
}

/** Throws if the question was not taken, and then shows nothing of it. */
export async function send(message: string, about: Schemas["ChatRequest"]) {
  const [running, before] = [new AbortController(), state.turns];
  let turn: Turn = { question: message, snapshotIds: [], parts: [] };
  let hasStarted = false;
  // Another chat may have been opened meanwhile.
  const show = (changes: Partial<Conversation> = {}) =>
    state.running === running && set({ ...state, turns: [...before, turn], ...changes });
  set({ ...state, running });
  show();
  try {
    await ask({ ...about, message, session_id: state.id }, running.signal, (event) => {
      hasStarted = true;
      turn = after(turn, event);
      show(event.event === "started" && event.session_id ? { id: event.session_id } : {});
    });
  } catch (error) {
    const isStopped = running.signal.aborted;
    if (!hasStarted && !isStopped) {
      show({ turns: before, running: undefined });
      throw error;
    }
    turn = { ...turn, error: isStopped ? "cancelled" : (error as Error).message };
  }
  show({ running: undefined });
  void refresh("chats");
}

function after(turn: Turn, event: ChatEvent): Turn {
  const { parts } = turn;
  const last = parts.at(-1);
  switch (event.event) {
    case "started":
      return { ...turn, snapshotIds: event.snapshot_ids };
    case "token":
      return {
        ...turn,
        parts: typeof last === "string" ? parts.with(-1, last + event.content) : [...parts, event.content],
      };
    case "tool_call":
      return { ...turn, parts: [...parts, { id: event.id, name: event.name, args: text(event.args) }] };
    case "tool_result": {
      const { error, chart, duration_ms: durationMs } = event;
      const call = { ...(last as Call), result: text(event.result), error, chart, durationMs };
      return { ...turn, parts: parts.with(-1, call) };
    }
    case "error":
      return { ...turn, error: event.message };
    case "done": {
      const { usage, unsupported_figures: unsupportedFigures, turns_left_out: turnsLeftOut } = event;
      return { ...turn, usage, unsupportedFigures, turnsLeftOut };
    }
  }
}

const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const { role, type, content, metadata: facts } of messages) {
    const turn = turns.at(-1);
    const id = facts.call_id ?? "";
    if (role === "user") turns.push({ question: content, snapshotIds: facts.snapshot_ids, parts: [] });
    else if (!turn) continue;
    else if (type === "tool_call") turn.parts.push({ id, name: facts.name ?? "tool", args: content });
    else if (type === "tool_result") {
      const call = turn.parts.find((it) => typeof it !== "string" && it.id === id && it.result == null);
      const { error, chart, duration_ms: durationMs } = facts;
      if (call) Object.assign(call, { result: content, error, chart, durationMs });
    } else {
      turn.parts.push(content);
      const { error, usage, unsupported_figures: unsupportedFigures } = facts;
      Object.assign(turn, { error, usage, unsupportedFigures });
    }
  }
  return turns;
}
