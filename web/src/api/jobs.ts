import { useQuery } from "@tanstack/react-query";
import { api, body, data, type Schemas } from "./client";

export type Job = Schemas["Job"];

const POLL_MS = 250;

export const isActive = (job: Job) => job.status === "Running" || job.status === "Cancelling";

export const useJobs = () => useQuery({ queryKey: ["jobs"], queryFn: () => data(api.GET("/api/jobs")) });

export const cancelJob = (id: string) =>
  body(api.POST("/api/jobs/{id}/cancel", { params: { path: { id } } }));
export const forgetJob = (id: string) => body(api.DELETE("/api/jobs/{id}", { params: { path: { id } } }));

/** Waits for a job's result, and throws its error. Polling cannot miss the end, as an event can. */
export async function finished<Result>(submitted: Promise<{ jobId: string }>): Promise<Result> {
  const id = (await submitted).jobId;
  for (;;) {
    const job = await data(api.GET("/api/jobs/{id}", { params: { path: { id } } }));
    if (job.status === "Completed") return job.result as Result;
    if (!isActive(job)) throw new Error(job.error ?? "It was cancelled.");
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
