/** What a view shows while it loads, when it has nothing, and when it fails. */

import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Inbox, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { Button } from "./controls";

export function Loading() {
  return (
    <div className="state loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

export function Empty({
  icon: Icon = Inbox,
  title,
  children,
  actions,
}: {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}) {
  return (
    <div className="state">
      <Icon />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => void }) {
  return (
    <div className="fill" role="alert">
      <Empty
        icon={CircleAlert}
        title="This could not be shown"
        actions={<Button onClick={retry}>Try again</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}

export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}) {
  const retry = () => void query.refetch();
  if (query.isLoadingError) return <Failure error={query.error} retry={retry} />;
  if (query.isPending) return <Loading />;
  // What was shown stays, since it may hold typed text.
  return (
    <>
      {query.isError && (
        <Notice tone="error">
          <div className="row">
            <span className="grow">This may be out of date: {query.error.message}</span>
            <Button onClick={retry}>Try again</Button>
          </div>
        </Notice>
      )}
      {children(query.data)}
    </>
  );
}

/** Of the queries that a view needs, the one whose state it shows. False stands for one not needed. */
export const slowest = (first: UseQueryResult, ...others: (UseQueryResult | false)[]) =>
  [first, ...others].find((query) => query && query.data === undefined) || first;

export function Notice({ tone, children }: { tone?: "warning" | "error"; children: ReactNode }) {
  const Icon = tone === "error" ? CircleAlert : tone ? TriangleAlert : Info;
  return (
    <div className={`notice ${tone ?? ""}`} role={tone === "error" ? "alert" : "note"}>
      <Icon />
      <div className="grow">{children}</div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: Error | null | undefined }) {
  return error && <Notice tone="error">{error.message}</Notice>;
}

/** Holds a part that loads late, and keeps its failure from taking the page with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    if (error) return <Failure error={error} retry={() => location.reload()} />;
    return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
  }
}
