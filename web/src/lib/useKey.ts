import { useEffect, useEffectEvent } from "react";

/** A key that works wherever the focus is, unless text is being typed or a dialog is open. */
export function useKey(key: string, action: () => void) {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const [target] = event.composedPath();
    const isTaken =
      target instanceof HTMLElement &&
      (target.isContentEditable || target.matches("input, textarea, dialog *"));
    // AltGr, which some layouts need for a bracket, counts as Ctrl and Alt together.
    if (event.key !== key || isTaken || event.metaKey || (event.ctrlKey && !event.altKey)) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => press(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
