/** Where the shell mounts the chat. Whether it is open outlasts a change of page. */

import { MessageSquare } from "lucide-react";
import { lazy } from "react";
import { usePreference } from "../../lib/preferences";
import { Button } from "../../ui/controls";
import { Boundary } from "../../ui/states";

const Sidebar = lazy(() => import("./Sidebar"));

function useIsOpen() {
  const [kept, keep] = usePreference("chat-is-open");
  return [kept === "true", (isOpen: boolean) => keep(String(isOpen))] as const;
}

export function ChatButton() {
  const [isOpen, setOpen] = useIsOpen();
  return (
    <Button tone="quiet" icon={MessageSquare} aria-pressed={isOpen} onClick={() => setOpen(!isOpen)}>
      Chat
    </Button>
  );
}

export function ChatDock() {
  const [isOpen, setOpen] = useIsOpen();
  return (
    isOpen && (
      <aside className="dock chat" aria-label="Chat">
        <Boundary>
          <Sidebar onClose={() => setOpen(false)} />
        </Boundary>
      </aside>
    )
  );
}
