import { useMutation } from "@tanstack/react-query";
import type { ChangeEvent } from "react";
import { refresh } from "../../api/events";
import { correctLabel, resetLabel, useCategories, useDraws } from "../../api/frame";
import { useDraft } from "../../lib/useDraft";
import { Button, Field } from "../../ui/controls";
import { Facts, Section } from "../../ui/layout";
import { ErrorNotice } from "../../ui/states";
import { Category } from "../../ui/values";
import { Relabel } from "../chat/Relabel";
import type { DrawProps } from "./DrawPane";

const SOURCES: Record<string, string> = {
  rule: "Rules",
  llm: "A language model",
  cache: "A language model, earlier",
  user: "Your correction",
};

export function Label({ snapshot, draw }: DrawProps) {
  const { label } = draw;
  const categories = [
    ...new Set([...(useCategories().data ?? []), ...(useDraws(snapshot.id).data?.category.values ?? [])]),
  ];
  const [draft, setDraft] = useDraft<typeof saved>(`label ${snapshot.content_hash} ${draw.api_id}`);
  const saved = {
    category: label?.category ?? "",
    subcategory: label?.subcategory ?? "",
    detail: (label?.source === "user" && label.detail) || "",
  };
  const typed = draft ?? saved;
  const field = (name: keyof typeof saved) => ({
    value: typed[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => setDraft({ ...typed, [name]: target.value }),
  });
  const change = useMutation({
    async mutationFn(sent: typeof saved | null) {
      if (!sent) await resetLabel(snapshot.id, draw.api_id);
      else {
        const { category, subcategory, detail } = sent;
        const trimmed = { category: category.trim(), subcategory: subcategory.trim(), detail: detail.trim() };
        await correctLabel(snapshot.id, draw.api_id, trimmed);
      }
      await refresh("snapshot", snapshot.id, "draw", draw.api_id);
    },
    // What was typed meanwhile is still to be saved.
    onSuccess: (_, sent) => (!sent || sent === draft) && setDraft(null),
  });
  return (
    <div className="scroll">
      <Section title="Label">
        <Facts
          facts={[
            ["Category", <Category name={label?.category} />],
            ["Subcategory", label?.subcategory],
            ["Detail", label?.detail],
            ["Reasons", label?.reason_tags?.join(", ")],
            ["Confidence", label?.confidence?.toFixed(2)],
            ["From", label?.source && (SOURCES[label.source] ?? label.source)],
            ["Bottleneck", label?.bottleneck_text],
          ]}
        />
      </Section>
      <Relabel key={draw.api_id} snapshot={snapshot} draw={draw} />
      <Section title="Correct it" note="A correction outlives any later analysis">
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            change.mutate(typed);
          }}
        >
          <div className="row">
            <Field label="Category">
              <input list="categories" required {...field("category")} />
            </Field>
            <Field label="Subcategory">
              <input {...field("subcategory")} />
            </Field>
          </div>
          <datalist id="categories">
            {categories.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <Field label="Detail">
            <input {...field("detail")} />
          </Field>
          <ErrorNotice error={change.error} />
          <div className="row">
            <Button type="submit" tone="primary" disabled={change.isPending}>
              Save label
            </Button>
            {label?.source === "user" && (
              <Button disabled={change.isPending} onClick={() => change.mutate(null)}>
                Remove the correction
              </Button>
            )}
          </div>
        </form>
      </Section>
    </div>
  );
}
