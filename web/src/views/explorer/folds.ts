/** Which rows of the table are open. The URL lists only those that differ from the rest. */

import { useMemo } from "react";
import { setParams, useListParam, useParam } from "../../lib/url";

const toggled = (list: string[], item: string) =>
  list.includes(item) ? list.filter((it) => it !== item) : [...list, item];

export function useFolds() {
  const areClosed = useParam("groups") === "closed";
  const [exceptions, calls] = [useListParam("except"), useListParam("calls")];
  return useMemo(() => {
    const differ = new Set(exceptions);
    return {
      areClosed,
      isGroupOpen: (key: string) => differ.has(key) === areClosed,
      /** The ids of the draws whose state calls are listed. */
      withCalls: calls.map(Number),
      toggleGroup: (key: string) => setParams({ except: toggled(exceptions, key) }, true),
      toggleCalls: (apiId: number | undefined) => setParams({ calls: toggled(calls, String(apiId)) }, true),
      toggleAll: () => setParams({ groups: areClosed ? null : "closed", except: null }),
    };
  }, [areClosed, exceptions, calls]);
}
