import { useMutation } from "@tanstack/react-query";
import { Lock, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Schemas } from "../../api/client";
import { saveSettings } from "../../api/settings";
import { words } from "../../lib/format";
import { Button, IconButton, Select } from "../../ui/controls";
import { Facts, Panel } from "../../ui/layout";
import { ErrorNotice, Notice } from "../../ui/states";

type Server = Schemas["ServerSettings"];
type Setting = Schemas["Setting"];

const LOG_LEVELS = ["debug", "info", "warning", "error"];
const SWITCH = ["true", "false"];
const isForModels = ({ name }: Setting) => /^(llm_|vlm_|chat_|gles_decompile)/.test(name);

export function ServerSettings({ server, models }: { server: Server; models: ReactNode }) {
  const { version, project_dir, has_token, program, settings, file, awaiting_restart: waiting } = server;
  const forModels = settings.filter(isForModels);
  const others = settings.filter((it) => !isForModels(it));
  return (
    <>
      {!has_token && (
        <Notice>
          To change the settings below, open the address with the token that the server printed.
        </Notice>
      )}
      {waiting.length > 0 && (
        <Notice tone="warning">Start the server again for {waiting.join(" and ")} to count.</Notice>
      )}
      <Form
        title="Language models"
        settings={forModels}
        more={forModels.filter((it) => !/_(endpoint|key|model)$/.test(it.name))}
        moreTitle="Limits, caching and textures"
        server={server}
      />
      {models}
      <Form
        title="Server"
        settings={others}
        more={others.filter((it) => it.locked)}
        moreTitle="Given when it starts"
        server={server}
      />
      <Panel
        title="About"
        tools={
          <a className="button quiet" href="/api/docs" target="_blank">
            API reference
          </a>
        }
      >
        <div className="padded">
          <Facts
            facts={[
              ["Version", version],
              ["Project folder", <code>{project_dir}</code>],
              ["Settings are saved in", file && <code>{file}</code>],
              [
                "This browser may launch",
                has_token ? (
                  "Any program: it has the token"
                ) : program.length ? (
                  <>
                    The demo, and <code>{program.join(" ")}</code>
                  </>
                ) : (
                  "Only the demo: it has no token"
                ),
              ],
            ]}
          />
        </div>
      </Panel>
    </>
  );
}

interface FormProps {
  title: string;
  settings: Setting[];
  /** Those of `settings` that are folded away. */
  more: Setting[];
  moreTitle: string;
  server: Server;
}

/** Sends only what was changed, since a key, or one inside an address, is never sent here. */
function Form({ title, settings, more, moreTitle, server }: FormProps) {
  const [changes, setChanges] = useState<Record<string, string>>({});
  const save = useMutation({
    mutationFn: (sent: typeof changes) => saveSettings(sent),
    // What was typed meanwhile is still to be saved.
    onSuccess: (_, sent) =>
      setChanges((now) => Object.fromEntries(Object.entries(now).filter(([name, it]) => it !== sent[name]))),
  });
  const isChanged = Object.keys(changes).length > 0;
  const row = (setting: Setting) => (
    <div key={setting.name} className="setting">
      <div>
        <code>{setting.name}</code>
        <p className="faint">{setting.description}</p>
      </div>
      <Value
        setting={setting}
        typed={changes[setting.name]}
        onChange={(value) => setChanges({ ...changes, [setting.name]: value })}
      />
    </div>
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(changes);
      }}
    >
      <Panel title={title}>
        <fieldset disabled={!server.has_token}>
          {settings.filter((it) => !more.includes(it)).map(row)}
          {more.length > 0 && (
            <details>
              <summary>{moreTitle}</summary>
              {more.map(row)}
            </details>
          )}
        </fieldset>
        {(isChanged || save.isSuccess) && (
          <footer className="stack">
            {isChanged && <ErrorNotice error={save.error} />}
            <div className="row">
              <span className="grow soft" role="status">
                {isChanged ? "Not saved yet" : "Saved"}
              </span>
              <Button disabled={!isChanged} onClick={() => (setChanges({}), save.reset())}>
                Discard
              </Button>
              <Button type="submit" tone="primary" disabled={!isChanged || save.isPending}>
                Save
              </Button>
            </div>
          </footer>
        )}
      </Panel>
    </form>
  );
}

function Value({
  setting: { name, value, source, locked, is_secret: isSecret, is_set: isSet },
  typed,
  onChange,
}: {
  setting: Setting;
  typed: string | undefined;
  onChange: (value: string) => void;
}) {
  if (locked)
    return (
      <div className="row faint" title={words(locked)}>
        <Lock aria-label={`Fixed: ${locked}`} />
        <span className="wrap">
          {value ? <code className="soft">{value}</code> : isSet ? "Hidden," : "Not set"}
          {isSet && ` from ${source}`}
        </span>
      </div>
    );
  const known = value?.toLowerCase() ?? "";
  const choices = name === "log_level" ? LOG_LEVELS : SWITCH;
  if (choices.includes(known))
    return <Select label={name} choices={choices} value={typed ?? known} onChange={onChange} />;
  const isKept = isSecret && isSet && typed == null;
  return (
    <div className="row" title={isSet ? `From ${source}` : undefined}>
      <input
        className="grow mono"
        aria-label={name}
        type={isSecret ? "password" : "text"}
        autoComplete={isSecret ? "new-password" : "off"}
        spellCheck={false}
        placeholder={isKept ? "Set, and never shown" : (!isSet && value) || "Not set"}
        value={typed ?? (isSet ? (value ?? "") : "")}
        onChange={({ target }) => onChange(target.value)}
      />
      {isKept && <IconButton icon={X} label={`Remove ${name}`} onClick={() => onChange("")} />}
    </div>
  );
}
