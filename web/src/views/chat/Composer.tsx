import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Pin, Square, X } from "lucide-react";
import type { KeyboardEvent } from "react";
import { useRoute } from "wouter";
import { useSnapshots } from "../../api/snapshots";
import { useNumberParam } from "../../lib/url";
import { useDraft } from "../../lib/useDraft";
import { Button, IconButton } from "../../ui/controls";
import { ErrorNotice, Notice } from "../../ui/states";
import { useSkills } from "./api";
import { pin, send, stop, useConversation } from "./conversation";

export function Composer() {
  const { turns, running, pinned: allPinned } = useConversation();
  const snapshots = useSnapshots().data ?? [];
  const [, route] = useRoute("/captures/:id/*?");
  const shown = snapshots.find(({ id }) => String(id) === route?.id);
  const selected = useNumberParam("draw");
  const draw = shown && selected;
  const pinned = allPinned.flatMap((id) => snapshots.filter((it) => it.id === id));
  const pinnedIds = pinned.map((it) => it.id);
  const unpinned = snapshots.filter((it) => !pinnedIds.includes(it.id));

  const [draft, setText] = useDraft<string>("question");
  const text = draft ?? "";
  const { skills = [], problems = [] } = useSkills().data ?? {};
  const matches = /^\/\S*$/.test(text) ? skills.filter((it) => it.slash_command.startsWith(text)) : [];
  const pinning = useMutation({ mutationFn: pin });
  const asking = useMutation({
    mutationFn: (message: string) =>
      send(message, { snapshot_ids: pinnedIds, open_snapshot_id: shown?.id, api_id: draw }),
    onMutate: () => setText(""),
    onError: (_, message) => setText(text || message),
  });
  const submit = (message: string) => !running && message.trim() && asking.mutate(message.trim());

  function press(event: KeyboardEvent) {
    const command = matches[0]?.slash_command;
    // Enter also ends the choice of a Chinese word.
    const isEnter = event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing;
    if (command && command !== text && (isEnter || event.key === "Tab")) setText(`${command} `);
    else if (isEnter) submit(text);
    else return;
    event.preventDefault();
  }

  return (
    <div className="composer stack tight">
      <ErrorNotice error={asking.error ?? pinning.error} />
      {text.startsWith("/") &&
        problems.map((problem) => (
          <Notice key={problem} tone="warning">
            {problem}
          </Notice>
        ))}
      {matches.length > 0 ? (
        <ul className="commands" aria-label="Commands">
          {matches.map((it) => (
            <li key={it.id}>
              <button type="button" className="item" onClick={() => submit(it.slash_command)}>
                <code>{it.slash_command}</code>
                <span className="faint clip">{it.description}</span>
              </button>
            </li>
          ))}
        </ul>
      ) : (
        !turns.length && (
          <div className="chips">
            {skills.map((it) => (
              <Button key={it.id} title={it.description} onClick={() => submit(it.slash_command)}>
                {it.button_label}
              </Button>
            ))}
          </div>
        )
      )}
      <div className="chips" role="group" aria-label="What the question is about">
        {pinned.map(({ id, name }) => (
          <button
            key={id}
            type="button"
            className="badge accent"
            aria-label={`Unpin ${name}`}
            onClick={() => pinning.mutate(pinnedIds.filter((it) => it !== id))}
          >
            <Pin />
            <span className="clip">{name}</span>
            <X />
          </button>
        ))}
        {shown && !pinnedIds.includes(shown.id) && (
          <span className="badge" title="The capture on screen">
            <span className="clip">{shown.name}</span>
          </span>
        )}
        {draw != null && <span className="badge">Draw {draw}</span>}
        {unpinned.length > 0 && (
          <select
            aria-label="Pin a capture"
            value=""
            onChange={({ target }) => pinning.mutate([...pinnedIds, Number(target.value)])}
          >
            <option value="">Pin a capture</option>
            {unpinned.map(({ id, name }) => (
              <option key={id} value={id}>
                {id}: {name}
              </option>
            ))}
          </select>
        )}
      </div>
      <div className="row">
        <textarea
          className="grow"
          aria-label="Question"
          placeholder="Ask, or type / for commands"
          autoFocus
          rows={2}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={press}
        />
        {running ? (
          <IconButton icon={Square} label="Stop" onClick={stop} />
        ) : (
          <IconButton icon={ArrowUp} label="Send" disabled={!text.trim()} onClick={() => submit(text)} />
        )}
      </div>
    </div>
  );
}
