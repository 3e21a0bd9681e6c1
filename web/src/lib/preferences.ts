/** Choices that this browser keeps. */

import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

export function usePreference(name: string) {
  const key = `drawscope.${name}`;
  const keep = (value: string) => {
    localStorage.setItem(key, value);
    listeners.forEach((listener) => listener());
  };
  return [useSyncExternalStore(subscribe, () => localStorage.getItem(key)), keep] as const;
}

function useChoice<T extends string>(name: string, choices: readonly T[], fallback: T) {
  const [kept, keep] = usePreference(name);
  return [choices.find((choice) => choice === kept) ?? fallback, keep] as const;
}

export const THEMES = ["system", "dark", "light"] as const;
export const useTheme = () => useChoice("theme", THEMES, "system");

export const RATES = ["30", "60", "72", "90", "120"] as const;
export const useRate = () => useChoice("rate", RATES, "60");

/** Seconds to spend measuring a live capture or a shader edit; absent leaves it to the server. */
export function useMeasureFor() {
  const [kept, keep] = usePreference("measure-for");
  return [kept ? Number(kept) : undefined, keep] as const;
}
