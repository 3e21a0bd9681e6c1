import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useState } from "react";
import { refresh } from "../../api/events";
import { Button, Field, IconButton } from "../../ui/controls";
import { FormDialog } from "../../ui/dialogs";
import { Panel } from "../../ui/layout";
import { ErrorNotice, Loaded } from "../../ui/states";
import {
  applyPreset,
  deletePreset,
  editPrompt,
  type Prompt,
  resetPrompt,
  savePreset,
  usePrompts,
} from "./api";

export function Prompts() {
  const prompts = usePrompts();
  return (
    <Panel title="Prompts" note="Kept in the project folder, as prompts.json">
      <Loaded query={prompts}>
        {(all) =>
          all.map((prompt) => (
            <details key={prompt.id} className="prompt">
              <summary>
                <code>{prompt.id}</code> <span className="faint">{prompt.description}</span>{" "}
                {prompt.is_edited && <span className="badge accent">Edited</span>}{" "}
                {!prompt.enabled && <span className="badge">Off</span>}
              </summary>
              <Editor prompt={prompt} />
            </details>
          ))
        }
      </Loaded>
    </Panel>
  );
}

function Editor({ prompt }: { prompt: Prompt }) {
  const { id, system_prompt, user_template, enabled, variables, presets } = prompt;
  const [isNaming, setNaming] = useState(false);
  const change = useMutation({
    mutationFn: (request: () => Promise<unknown>) => request(),
    onSuccess: () => refresh("prompts"),
  });
  return (
    <>
      <form
        key={JSON.stringify([system_prompt, user_template, enabled])}
        className="stack"
        aria-label={id}
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          const [system_prompt, user_template] = [String(form.get("system")), String(form.get("user"))];
          change.mutate(() => editPrompt(id, { system_prompt, user_template, enabled: form.has("enabled") }));
        }}
      >
        <Field label="System prompt">
          <textarea name="system" className="mono" rows={9} defaultValue={system_prompt} />
        </Field>
        <Field label="Message">
          <textarea name="user" className="mono" rows={4} defaultValue={user_template} />
        </Field>
        {variables.length > 0 && (
          <p className="faint">Filled in: {variables.map((name) => `{${name}}`).join(", ")}</p>
        )}
        <ErrorNotice error={change.error} />
        <div className="chips">
          <Button type="submit" tone="primary" disabled={change.isPending}>
            Save the prompt
          </Button>
          <Button onClick={() => change.mutate(() => resetPrompt(id))}>Reset</Button>
          <Button title="Of the prompt as it is saved" onClick={() => setNaming(true)}>
            Keep as a preset
          </Button>
          <label className="row">
            <input type="checkbox" name="enabled" defaultChecked={enabled} />
            Ask a model for this
          </label>
        </div>
        {presets.map((name) => (
          <div key={name} className="row">
            <Button onClick={() => change.mutate(() => applyPreset(id, name))}>Use “{name}”</Button>
            <IconButton
              icon={X}
              label={`Delete ${name}`}
              onClick={() => change.mutate(() => deletePreset(id, name))}
            />
          </div>
        ))}
      </form>
      {isNaming && (
        <FormDialog
          title="Keep the saved prompt as a preset"
          action="Keep"
          onSubmit={(field) => savePreset(id, field("name")).then(() => refresh("prompts"))}
          onClose={() => setNaming(false)}
        >
          <Field label="Name">
            <input name="name" required />
          </Field>
        </FormDialog>
      )}
    </>
  );
}
