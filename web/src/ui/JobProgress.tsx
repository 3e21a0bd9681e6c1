import { useMutation } from "@tanstack/react-query";
import { cancelJob, isActive, type Job, useJobs } from "../api/jobs";
import { words } from "../lib/format";
import { Button } from "./controls";
import { ErrorNotice } from "./states";
import { Meter } from "./values";

export function JobProgress({ job }: { job: Job }) {
  const cancel = useMutation({ mutationFn: () => cancelJob(job.id) });
  const isCancelling = job.status === "Cancelling";
  return (
    <div className="job-progress stack tight">
      <div className="row">
        <span className="clip grow soft">{isCancelling ? "Cancelling" : words(job.phase)}</span>
        <span className="number faint">{job.progress}%</span>
        <Button tone="quiet" disabled={isCancelling} onClick={() => cancel.mutate()}>
          Cancel
        </Button>
      </div>
      <div role="progressbar" aria-label={job.phase} aria-valuenow={job.progress}>
        <Meter share={job.progress / 100} />
      </div>
      <ErrorNotice error={cancel.error} />
    </div>
  );
}

/** The progress of each running job of these kinds. */
export function RunningJobs({ kinds }: { kinds: Job["type"][] }) {
  const jobs = useJobs().data?.filter((job) => isActive(job) && kinds.includes(job.type));
  return jobs?.map((job) => <JobProgress key={job.id} job={job} />);
}
