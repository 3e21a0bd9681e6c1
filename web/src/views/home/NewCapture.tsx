import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { refresh } from "../../api/events";
import {
  capture,
  connect,
  disconnect,
  launch,
  useApps,
  useDevice,
  useServerStatus,
  useTargets,
} from "../../api/live";
import { joined, plural } from "../../lib/format";
import { useMeasureFor } from "../../lib/preferences";
import { overviewUrl, setParams } from "../../lib/url";
import { Button, Select } from "../../ui/controls";
import { Dialog } from "../../ui/dialogs";
import { RunningJobs } from "../../ui/JobProgress";
import { ErrorNotice, Notice } from "../../ui/states";
import { type Filing, FilingFields } from "./FilingFields";

const STEP_OF_STATE = {
  Disconnected: 1,
  Connecting: 1,
  Connected: 2,
  Launching: 2,
  SessionActive: 3,
  Capturing: 3,
};

const targetName = (serial: string) => (serial === "local" ? "This machine" : serial);

export function NewCapture(chosen: Filing) {
  const device = useDevice();
  const targets = useTargets();
  const { status = "Disconnected", connectedDevice, session, appEnded } = device.data ?? {};
  const apps = useApps(connectedDevice);
  const server = useServerStatus().data;
  const [measureFor] = useMeasureFor();
  const [filing, setFiling] = useState<Filing>();
  const [target, setTarget] = useState<string>();
  const [typedCommand, setCommand] = useState<string>();
  const [name, setName] = useState("");

  const action = useMutation({
    mutationFn: (run: () => Promise<unknown>) => run(),
    onSettled: () => Promise.all([refresh("device"), refresh("snapshots")]),
  });
  const isBusy = action.isPending || ["Connecting", "Launching", "Capturing"].includes(status);
  const serials = targets.data?.map((it) => it.serial) ?? [];
  const deviceId = target ?? serials[0];
  const command = typedCommand ?? apps.data?.[0] ?? "";
  const close = () => setParams({ dialog: null }, true);

  function takeCapture() {
    let id: number;
    const request = { label: name.trim() || undefined, measureFor, ...(filing ?? chosen) };
    action.mutate(async () => ({ snapshotId: id } = await capture(request)), {
      onSuccess: () => navigate(overviewUrl(id)),
    });
  }

  function step(
    number: number,
    title: string,
    done: ReactNode,
    submit: () => void,
    input: ReactNode,
    hint?: ReactNode,
  ) {
    const now = STEP_OF_STATE[status];
    return (
      <li aria-current={number === now ? "step" : undefined}>
        <span className="mark">{number < now ? <Check className="good" /> : number}</span>
        <form
          className="stack tight"
          onSubmit={(event) => {
            event.preventDefault();
            submit();
          }}
        >
          <h2 className={number > now ? "faint" : undefined}>{title}</h2>
          {number < now && <p className="soft wrap">{done}</p>}
          {number === now && (
            <>
              <div className="row">
                {input}
                <Button type="submit" tone="primary" disabled={isBusy}>
                  {title}
                </Button>
              </div>
              {hint && <p className="faint">{hint}</p>}
            </>
          )}
        </form>
      </li>
    );
  }

  return (
    <Dialog title="New capture" onClose={close}>
      <FilingFields filing={filing ?? chosen} onChange={setFiling} isOptional />
      <ol className="steps">
        {step(
          1,
          "Connect",
          targetName(connectedDevice ?? ""),
          () => action.mutate(() => connect({ deviceId })),
          <div className="field">
            <Select
              label="Device"
              choices={serials}
              value={deviceId ?? ""}
              onChange={setTarget}
              text={targetName}
            />
          </div>,
        )}
        {step(
          2,
          "Launch",
          joined(
            session?.packageActivity,
            session?.frames != null && `${plural(session.frames, "frame")} drawn`,
          ),
          () => action.mutate(() => launch({ packageActivity: command })),
          <>
            <input
              className="grow"
              aria-label="App"
              list="apps"
              required
              value={command}
              // Or a suggestion that comes late would join what is being typed.
              onFocus={() => setCommand(command)}
              onChange={({ target }) => setCommand(target.value)}
            />
            <datalist id="apps">
              {apps.data?.map((app) => (
                <option key={app} value={app} />
              ))}
            </datalist>
          </>,
          connectedDevice !== "local"
            ? "A debuggable app from the list, as PACKAGE or PACKAGE/ACTIVITY. It is restarted."
            : server?.hasToken
              ? "An app from the list, or a command line."
              : "To launch a program that is not listed, open the address with the token that the server printed.",
        )}
        {step(
          3,
          "Capture",
          null,
          takeCapture,
          <input
            className="grow"
            aria-label="Name"
            placeholder="Name (optional)"
            value={name}
            onChange={({ target }) => setName(target.value)}
          />,
          "Play to the slow scene first. The app stands still while it is measured.",
        )}
      </ol>
      <RunningJobs kinds={["Connect", "Launch", "Capture"]} />
      {appEnded && <Notice tone="warning">The app has ended: {appEnded}</Notice>}
      <ErrorNotice error={action.error ?? device.error ?? targets.error ?? apps.error} />
      <div className="actions">
        {status !== "Disconnected" && (
          <Button onClick={() => action.mutate(disconnect)}>
            {session ? "End the app and disconnect" : "Disconnect"}
          </Button>
        )}
        <Button onClick={close}>Close</Button>
      </div>
    </Dialog>
  );
}
