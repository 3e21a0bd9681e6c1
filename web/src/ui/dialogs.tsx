import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { Button } from "./controls";
import { ErrorNotice } from "./states";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing it, unlike removing it, gives the focus back to what opened it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} aria-label={title} onCancel={onClose}>
      <div className="stack">
        <h1 className="wrap">{title}</h1>
        {children}
      </div>
    </dialog>
  );
}

interface FormProps extends DialogProps {
  action: string;
  destroys?: boolean;
  /** Is given a reader of the form's fields by name. */
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
}

/** Stays open, with what was typed, until the server has accepted it. */
export function FormDialog({ title, action, destroys, onSubmit, onClose, children }: FormProps) {
  const submit = useMutation({
    mutationFn: (form: FormData) => onSubmit((name) => String(form.get(name) ?? "").trim()),
    onSuccess: onClose,
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          submit.mutate(new FormData(event.currentTarget));
        }}
      >
        {children}
        <ErrorNotice error={submit.error} />
        <div className="actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone={destroys ? "danger" : "primary"} disabled={submit.isPending}>
            {action}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
