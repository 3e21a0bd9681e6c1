import { useState } from "react";

/** What is being typed. The tab keeps it, so looking at something else does not lose it. */
export function useDraft<T>(name: string) {
  const key = `drawscope.draft.${name}`;
  const [draft, setDraft] = useState(() => JSON.parse(sessionStorage.getItem(key) ?? "null") as T | null);
  function keep(next: T | null) {
    setDraft(next);
    sessionStorage.setItem(key, JSON.stringify(next));
  }
  return [draft, keep] as const;
}
