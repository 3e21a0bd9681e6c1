/** What is selected lives in the URL, so that links, back and reload all work. */

import { useMemo } from "react";
import { navigate, useSearch } from "wouter/use-browser-location";

type Changes = Record<string, string | string[] | number | null | undefined>;

export function withParams(path: string, changes: Changes, base = ""): string {
  const params = new URLSearchParams(base);
  for (const [name, value] of Object.entries(changes)) {
    if (Array.isArray(value)) {
      params.delete(name);
      for (const item of value) params.append(name, item);
    } else if (value == null || value === "") params.delete(name);
    else params.set(name, String(value));
  }
  return params.size ? `${path}?${params}` : path;
}

/** `replace` is for typing and stepping, which would flood the history. */
export function setParams(changes: Changes, replace = false): void {
  const next = withParams(location.pathname, changes, location.search);
  if (next !== location.pathname + location.search) navigate(next, { replace });
}

export function useParam(name: string): string | undefined {
  return new URLSearchParams(useSearch()).get(name) ?? undefined;
}

/** A parameter that is given several times. The list stays the same object until it changes. */
export function useListParam(name: string): string[] {
  const text = JSON.stringify(new URLSearchParams(useSearch()).getAll(name));
  return useMemo(() => JSON.parse(text) as string[], [text]);
}

export function useNumberParam(name: string): number | undefined {
  const text = useParam(name);
  return text && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

/** One of `choices`, or `fallback` where the URL names none of them. */
export function useChoice<T extends string>(name: string, choices: readonly T[], fallback: T) {
  const text = useParam(name);
  const choose = (choice: T) => setParams({ [name]: choice });
  return [choices.find((choice) => choice === text) ?? fallback, choose] as const;
}

export const overviewUrl = (snapshot: number) => `/captures/${snapshot}`;
export const explorerUrl = (snapshot: number, params: Changes = {}) =>
  withParams(`/captures/${snapshot}/explorer`, params);
