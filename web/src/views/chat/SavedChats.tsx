import { useMutation } from "@tanstack/react-query";
import { History, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../../api/client";
import { date } from "../../lib/format";
import { Field, IconButton } from "../../ui/controls";
import { FormDialog } from "../../ui/dialogs";
import { Empty, ErrorNotice, Loaded, Notice } from "../../ui/states";
import { changeChat, deleteChat, useChats } from "./api";
import { open, startNew, useConversation } from "./conversation";

export function SavedChats({ onOpened }: { onOpened: () => void }) {
  const chats = useChats();
  const opening = useMutation({ mutationFn: open, onSuccess: onOpened });
  return (
    <Loaded query={chats}>
      {({ sessions, problems }) => (
        <div className="scroll">
          <ErrorNotice error={opening.error} />
          {problems.map((problem) => (
            <Notice key={problem} tone="warning">
              {problem}
            </Notice>
          ))}
          {!sessions.length && <Empty icon={History} title="No saved chats" />}
          <ul>
            {sessions.map((chat) => (
              <Row key={chat.id} chat={chat} onOpen={() => opening.mutate(chat.id)} />
            ))}
          </ul>
        </div>
      )}
    </Loaded>
  );
}

function Row({ chat, onOpen }: { chat: Schemas["ChatSummary"]; onOpen: () => void }) {
  const isOpen = useConversation().id === chat.id;
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const close = () => setDialog(undefined);
  return (
    <li className="saved-chat row" aria-current={isOpen}>
      <button type="button" className="grow" onClick={onOpen}>
        <span className="clip">{chat.title}</span>
        <span className="faint">{date(chat.updated_at)}</span>
      </button>
      <IconButton icon={Pencil} label="Rename the chat" onClick={() => setDialog("rename")} />
      <IconButton icon={Trash2} label="Delete the chat" onClick={() => setDialog("delete")} />
      {dialog === "rename" && (
        <FormDialog
          title="Rename the chat"
          action="Save"
          onSubmit={(field) => changeChat(chat.id, { title: field("title") })}
          onClose={close}
        >
          <Field label="Title">
            <input name="title" required defaultValue={chat.title} />
          </Field>
        </FormDialog>
      )}
      {dialog === "delete" && (
        <FormDialog
          title={`Delete “${chat.title}”?`}
          action="Delete"
          destroys
          onSubmit={() => deleteChat(chat.id).then(() => isOpen && startNew())}
          onClose={close}
        >
          <p className="soft">Reports that it saved stay.</p>
        </FormDialog>
      )}
    </li>
  );
}
