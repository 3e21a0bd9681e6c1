import type { ReactNode } from "react";
import type { Snapshot } from "../../api/snapshots";
import { Notice } from "../../ui/states";

export function Throttled({ snapshot, children }: { snapshot: Snapshot; children?: ReactNode }) {
  return (
    snapshot.throttled && (
      <Notice tone="warning">
        The device was throttled, so these times cannot be compared with others: {snapshot.throttled}.{" "}
        {children}
      </Notice>
    )
  );
}
