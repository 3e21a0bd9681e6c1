import { useMutation } from "@tanstack/react-query";
import { Activity, X } from "lucide-react";
import { Link } from "wouter";
import { refresh } from "../api/events";
import { forgetJob, isActive, type Job, useJobs } from "../api/jobs";
import { useSnapshots } from "../api/snapshots";
import { overviewUrl, setParams } from "../lib/url";
import { Button, IconButton } from "../ui/controls";
import { JobProgress } from "../ui/JobProgress";
import { Empty, ErrorNotice, Loaded, Notice } from "../ui/states";

const TONES = { Running: "accent", Cancelling: "", Completed: "good", Failed: "error", Cancelled: "" };

export function JobPanel() {
  const jobs = useJobs();
  const ended = jobs.data?.filter((job) => !isActive(job)) ?? [];
  const clear = useMutation({
    mutationFn: () => Promise.all(ended.map((job) => forgetJob(job.id))),
    onSettled: () => refresh("jobs"),
  });
  return (
    <aside className="dock" aria-label="Jobs">
      <div className="toolbar">
        <h2 className="grow">Jobs</h2>
        <Button tone="quiet" disabled={!ended.length} onClick={() => clear.mutate()}>
          Clear ended
        </Button>
        <IconButton icon={X} label="Close" onClick={() => setParams({ panel: null })} />
      </div>
      <ErrorNotice error={clear.error} />
      <Loaded query={jobs}>
        {(all) =>
          all.length ? (
            <ul className="scroll">
              {all
                .toSorted((a, b) => b.createdAt.localeCompare(a.createdAt))
                .map((job) => (
                  <JobItem key={job.id} job={job} />
                ))}
            </ul>
          ) : (
            <Empty icon={Activity} title="No jobs">
              Captures, imports and shader trials show their progress here.
            </Empty>
          )
        }
      </Loaded>
    </aside>
  );
}

function JobItem({ job }: { job: Job }) {
  const ids = (job.result as { snapshotIds?: number[] } | undefined)?.snapshotIds ?? [];
  const added = useSnapshots().data?.filter((snapshot) => ids.includes(snapshot.id));
  return (
    <li className="job stack tight">
      <div className="row">
        <h3>{job.type === "ShaderTrial" ? "Shader trial" : job.type}</h3>
        <span className="faint grow">{new Date(job.createdAt).toLocaleTimeString()}</span>
        <span className={`badge ${TONES[job.status]}`}>{job.status}</span>
      </div>
      {isActive(job) && <JobProgress job={job} />}
      {job.status === "Failed" && <Notice tone="error">{job.error}</Notice>}
      {job.notes.map((note, at) => (
        <p key={at} className="soft wrap">
          {note}
        </p>
      ))}
      {added?.map(({ id, name }) => (
        <Link key={id} className="link clip" href={overviewUrl(id)}>
          {name}
        </Link>
      ))}
    </li>
  );
}
