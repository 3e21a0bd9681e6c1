import { useMutation } from "@tanstack/react-query";
import { correctLabel, resetLabel, useCategories, useDraws } from "../../api/frame";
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
  const change = useMutation({
    mutationFn: (form?: FormData) => {
      if (!form) return resetLabel(snapshot.id, draw.api_id);
      const field = (name: string) => String(form.get(name)).trim();
      return correctLabel(snapshot.id, draw.api_id, {
        category: field("category"),
        subcategory: field("subcategory"),
        detail: field("detail"),
      });
    },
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
          key={JSON.stringify(label)}
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            change.mutate(new FormData(event.currentTarget));
          }}
        >
          <div className="row">
            <Field label="Category">
              <input name="category" list="categories" required defaultValue={label?.category} />
            </Field>
            <Field label="Subcategory">
              <input name="subcategory" defaultValue={label?.subcategory} />
            </Field>
          </div>
          <datalist id="categories">
            {categories.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <Field label="Detail">
            <input name="detail" defaultValue={label?.source === "user" ? label.detail : ""} />
          </Field>
          <ErrorNotice error={change.error} />
          <div className="row">
            <Button type="submit" tone="primary" disabled={change.isPending}>
              Save label
            </Button>
            {label?.source === "user" && (
              <Button disabled={change.isPending} onClick={() => change.mutate(undefined)}>
                Remove the correction
              </Button>
            )}
          </div>
        </form>
      </Section>
    </div>
  );
}
