import { useCallback, useState } from "react";

/** The size of the element that is given the ref. */
export function useSize<T extends Element>() {
  const [size, setSize] = useState({ width: 0, height: 0 });
  const ref = useCallback((element: T) => {
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    // The observer first reports a frame later, and a key may come before that.
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}
