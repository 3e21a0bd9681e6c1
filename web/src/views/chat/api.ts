/** The requests that involve a language model. */

import { useQuery } from "@tanstack/react-query";
import { api, body, data, type Schemas } from "../../api/client";
import { refresh } from "../../api/events";
import { finished } from "../../api/jobs";

export type Chart = Schemas["Chart"];
export type ChatEvent = Schemas["ChatEvent"];
export type Message = Schemas["ChatMessage"];
export type Prompt = Schemas["Prompt"];

const byId = (id: string) => ({ params: { path: { id } } });
/** For what comes from files, or from another process: no event tells of those. */
const fresh = { staleTime: 0 };

export const useModels = () =>
  useQuery({ queryKey: ["models"], queryFn: () => data(api.GET("/api/assistant/models")), ...fresh });
export const useModel = (role: Schemas["ModelRole"]) => useModels().data?.find((it) => it.role === role);

export const useSkills = () =>
  useQuery({ queryKey: ["skills"], queryFn: () => body(api.GET("/api/chat/skills")), ...fresh });
export const useChats = () =>
  useQuery({ queryKey: ["chats"], queryFn: () => body(api.GET("/api/chat/sessions")), ...fresh });

export const getChat = (id: string) => body(api.GET("/api/chat/sessions/{id}", byId(id)));
export const changeChat = (id: string, change: Schemas["ChatChange"]) =>
  body(api.PATCH("/api/chat/sessions/{id}", { ...byId(id), body: change })).finally(() => refresh("chats"));
export const deleteChat = (id: string) =>
  body(api.DELETE("/api/chat/sessions/{id}", byId(id))).finally(() => refresh("chats"));

/** Reads the stream itself, since an EventSource cannot post. */
export async function ask(
  request: Schemas["ChatRequest"],
  signal: AbortSignal,
  onEvent: (event: ChatEvent) => void,
) {
  const stream = await body(api.POST("/api/chat", { body: request, parseAs: "stream", signal }));
  const reader = stream?.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader?.read().catch(() => undefined);
  let rest = "";
  for (let part = await read(); part?.value != null; part = await read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines.filter((it) => it.startsWith("data:"))) {
      const event = JSON.parse(line.slice("data:".length)) as ChatEvent;
      onEvent(event);
      if (event.event === "done") return;
    }
  }
  throw new Error("The connection to the drawscope server broke before the answer ended.");
}

export const assist = (snapshot_id: number, request: Schemas["AssistRequest"]) =>
  finished<{ tasks: TaskResult[] }>(
    data(api.POST("/api/jobs/assist", { params: { query: { snapshot_id } }, body: request })),
  ).finally(() => refresh("snapshot", snapshot_id, "assistant"));

/** A job's result has no schema. */
export interface TaskResult {
  task: Schemas["Task"];
  questions: number;
  answered: number;
  draws_labelled: number | null;
  errors: string[];
}

export const relabel = (snapshot_id: number, api_id: number) =>
  body(api.POST("/api/jobs/relabel_single", { params: { query: { snapshot_id, api_id } } }));
export const forgetLabels = (snapshot_id: number) =>
  body(api.DELETE("/api/assistant/labels", { params: { query: { snapshot_id } } }));

export const useReconstructions = (snapshot_id: number, api_id: number) =>
  useQuery({
    queryKey: ["snapshot", snapshot_id, "assistant", "shaders", api_id],
    queryFn: () => data(api.GET("/api/assistant/shaders", { params: { query: { snapshot_id, api_id } } })),
  });

export async function reconstruct(snapshot_id: number, api_id: number, stage: Schemas["Stage"]) {
  await data(api.POST("/api/assistant/shaders", { params: { query: { snapshot_id, api_id, stage } } }));
  await refresh("snapshot", snapshot_id, "assistant");
}

export const useTextureDescriptions = (snapshot_id: number) =>
  useQuery({
    queryKey: ["snapshot", snapshot_id, "assistant", "textures"],
    queryFn: () => data(api.GET("/api/assistant/textures", { params: { query: { snapshot_id } } })),
    ...fresh,
  });

export const usePrompts = () =>
  useQuery({ queryKey: ["prompts"], queryFn: () => body(api.GET("/api/prompts")), ...fresh });
export const editPrompt = (id: string, edit: Schemas["PromptEdit"]) =>
  body(api.PUT("/api/prompts/{id}", { ...byId(id), body: edit }));
export const resetPrompt = (id: string) => body(api.POST("/api/prompts/{id}/reset", byId(id)));
export const savePreset = (id: string, name: string) =>
  body(api.POST("/api/prompts/{id}/presets", { ...byId(id), body: { name } }));
export const applyPreset = (id: string, name: string) =>
  body(api.POST("/api/prompts/{id}/presets/{name}", { params: { path: { id, name } } }));
export const deletePreset = (id: string, name: string) =>
  body(api.DELETE("/api/prompts/{id}/presets/{name}", { params: { path: { id, name } } }));
