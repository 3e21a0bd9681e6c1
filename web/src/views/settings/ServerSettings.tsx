import { useMutation } from "@tanstack/react-query";
import { Lock, X } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../../api/client";
import { saveSettings } from "../../api/settings";
import { words } from "../../lib/format";
import { Button, IconButton, Select } from "../../ui/controls";
import { Facts, Panel } from "../../ui/layout";
import { ErrorNotice, Notice } from "../../ui/states";

type Server = Schemas["ServerSettings"];
type Setting = Schemas["Setting"];

const LOG_LEVELS = ["debug", "info", "warning", "error"];
const isForModels = ({ name }: Setting) => /^(llm|vlm|chat)_/.test(name);

export function ServerSettings({ server }: { server: Server }) {
  const { version, project_dir, has_token, program, settings, file, awaiting_restart: waiting } = server;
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
      <Form title="Language models" settings={settings.filter(isForModels)} server={server} />
      <Form
        title="Server"
        settings={[...others.filter((it) => !it.locked), ...others.filter((it) => it.locked)]}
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

/** Sends only what was changed, since a key, or one inside an address, is never sent here. */
function Form({ title, settings, server }: { title: string; settings: Setting[]; server: Server }) {
  const [changes, setChanges] = useState<Record<string, string>>({});
  const save = useMutation({ mutationFn: () => saveSettings(changes), onSuccess: () => setChanges({}) });
  const isChanged = Object.keys(changes).length > 0;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate();
      }}
    >
      <Panel title={title}>
        <fieldset disabled={!server.has_token}>
          {settings.map((setting) => (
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
          ))}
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
  if (name === "log_level")
    return (
      <Select
        label={name}
        choices={LOG_LEVELS}
        value={typed ?? value?.toLowerCase() ?? ""}
        onChange={onChange}
      />
    );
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
