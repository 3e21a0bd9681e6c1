/** Containers. */

import { Fragment, type ReactNode } from "react";

interface Titled {
  title: string;
  note?: ReactNode;
  tools?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, note, tools, children }: Titled) {
  return (
    <section className="panel" aria-label={title}>
      <header>
        <h2 className="clip">{title}</h2>
        <span className="faint clip grow">{note}</span>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Section({ title, note, tools, children }: Titled) {
  return (
    <section className="section" aria-label={title}>
      <div className="row">
        <h3 className="clip">{title}</h3>
        <span className="faint clip grow">{note}</span>
        {tools}
      </div>
      {children}
    </section>
  );
}

/** Names and values. Those with no value are left out. */
export function Facts({ facts }: { facts: [string, ReactNode][] }) {
  const known = facts.filter(([, value]) => value != null && value !== false && value !== "");
  return (
    <dl className="facts">
      {known.map(([name, value], at) => (
        <Fragment key={at}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function SidebarItem({
  current,
  nested,
  onClick,
  children,
}: {
  current: boolean;
  nested?: boolean;
  onClick: () => void;
  children: ReactNode;
}) {
  return (
    <button
      type="button"
      className={nested ? "item nested" : "item"}
      aria-current={current}
      onClick={onClick}
    >
      {children}
    </button>
  );
}
