import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export const api = createClient<paths>();

const UNREACHABLE = "The drawscope server does not answer. Is `drawscope serve` still running?";

/** The body of a reply. A refusal is thrown, in the server's words. */
export async function body<T>(
  request: Promise<{ data?: T; error?: unknown; response: Response }>,
): Promise<T> {
  const { data, error, response } = await request.catch((cause: unknown) => {
    throw cause instanceof TypeError ? new Error(UNREACHABLE, { cause }) : cause;
  });
  if (response.ok) return data as T;
  const failure = error as Partial<Schemas["Failure"]> | undefined;
  throw new Error(failure?.error ?? `The server answered ${response.status} ${response.statusText}.`);
}

/** What a reply's envelope holds. */
export async function data<T>(request: Promise<{ data?: { data: T }; error?: unknown; response: Response }>) {
  return (await body(request)).data;
}
