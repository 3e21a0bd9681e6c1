/** Buttons and inputs. */

import { type LucideIcon, Search } from "lucide-react";
import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { words } from "../lib/format";

type ButtonProps = ComponentProps<"button"> & { icon?: LucideIcon; tone?: "primary" | "danger" | "quiet" };

export function Button({ icon: Icon, tone, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${tone ?? ""}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  choices: readonly T[];
  value: T;
  onChange: (value: T) => void;
  text?: (choice: T) => ReactNode;
}

export function Segments<T extends string>({
  label,
  choices,
  value,
  onChange,
  text = words,
}: ChoiceProps<T>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {choices.map((choice) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {text(choice)}
        </button>
      ))}
    </div>
  );
}

export function Select<T extends string>({ label, choices, value, onChange, text = words }: ChoiceProps<T>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as T)}>
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {text(choice)}
        </option>
      ))}
    </select>
  );
}

export function Tabs<T extends string>({ label, choices, value, onChange, text = words }: ChoiceProps<T>) {
  function step(event: KeyboardEvent) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    const at = (choices.indexOf(value) + by + choices.length) % choices.length;
    onChange(choices[at] ?? value);
    event.currentTarget.querySelectorAll("button")[at]?.focus();
  }
  return (
    <div className="tabs" role="tablist" aria-label={label} onKeyDown={step}>
      {choices.map((choice) => (
        <button
          key={choice}
          type="button"
          role="tab"
          aria-selected={choice === value}
          tabIndex={choice === value ? 0 : -1}
          onClick={() => onChange(choice)}
        >
          {text(choice)}
        </button>
      ))}
    </div>
  );
}

export function SearchBox({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}) {
  return (
    <div className="search grow">
      <Search />
      <input
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="field">
      <span className="caption">{label}</span>
      {children}
    </label>
  );
}
