import { History, MessageSquare, SquarePen, X } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { words } from "../../lib/format";
import { IconButton } from "../../ui/controls";
import { Empty } from "../../ui/states";
import { useModel } from "./api";
import { Composer } from "./Composer";
import { reopenKept, startNew, useConversation } from "./conversation";
import { SavedChats } from "./SavedChats";
import { TurnView } from "./TurnView";

export default function Sidebar({ onClose }: { onClose: () => void }) {
  const model = useModel("chat");
  const { turns, running } = useConversation();
  const [showsSaved, setShowsSaved] = useState(false);
  useEffect(reopenKept, []);
  return (
    <>
      <div className="toolbar">
        <h2>Chat</h2>
        <span className="faint clip grow">{model?.model}</span>
        <IconButton icon={SquarePen} label="New chat" onClick={() => (startNew(), setShowsSaved(false))} />
        <IconButton
          icon={History}
          label="Saved chats"
          aria-pressed={showsSaved}
          onClick={() => setShowsSaved(!showsSaved)}
        />
        <IconButton icon={X} label="Close the chat" onClick={onClose} />
      </div>
      {showsSaved ? (
        <SavedChats onOpened={() => setShowsSaved(false)} />
      ) : turns.length ? (
        <div className="scroll turns">
          <div role="log" aria-busy={!!running}>
            {turns.map((turn, at) => (
              <TurnView key={at} turn={turn} isRunning={!!running && at === turns.length - 1} />
            ))}
          </div>
        </div>
      ) : model?.enabled ? (
        <Empty icon={MessageSquare} title="Ask about your captures">
          Your questions, and what the model looks up for them, go to {model.endpoint}.
        </Empty>
      ) : (
        model && (
          <Empty
            icon={MessageSquare}
            title="Chat needs a model"
            actions={
              <Link className="button" href="/settings">
                Open the settings
              </Link>
            }
          >
            {words(model.reason ?? "")}. Any OpenAI-compatible endpoint will do.
          </Empty>
        )
      )}
      {model?.enabled && !showsSaved && <Composer />}
    </>
  );
}
