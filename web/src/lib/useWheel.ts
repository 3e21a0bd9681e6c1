import { type RefObject, useEffect, useEffectEvent } from "react";

/** React's own wheel listener is passive, so it cannot keep the page from scrolling or zooming. */
export function useWheel(target: RefObject<HTMLElement | null>, listener: (event: WheelEvent) => void) {
  const onWheel = useEffectEvent(listener);
  useEffect(() => {
    const element = target.current;
    const handle = (event: WheelEvent) => onWheel(event);
    element?.addEventListener("wheel", handle, { passive: false });
    return () => element?.removeEventListener("wheel", handle);
  }, [target]);
}
