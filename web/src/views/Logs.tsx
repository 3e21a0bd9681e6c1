import { useMutation, useQuery } from "@tanstack/react-query";
import { ScrollText, Trash2 } from "lucide-react";
import { api, body, data } from "../api/client";
import { refresh } from "../api/events";
import { words } from "../lib/format";
import { setParams, useChoice, useParam } from "../lib/url";
import { Button, SearchBox, Segments } from "../ui/controls";
import { Empty, ErrorNotice, Loaded } from "../ui/states";

const LEVELS = ["all", "error", "warning", "info", "debug"] as const;

export function Logs() {
  const [level, setLevel] = useChoice("level", LEVELS, "all");
  const search = useParam("q") ?? "";
  const logs = useQuery({
    queryKey: ["logs"],
    queryFn: () => data(api.GET("/api/logs")),
    refetchInterval: 2000,
    staleTime: 0,
  });
  const clear = useMutation({
    mutationFn: () => body(api.DELETE("/api/logs")),
    onSuccess: () => refresh("logs"),
  });
  return (
    <div className="split">
      <div className="fill">
        <div className="toolbar">
          <h2 className="view-name">Logs</h2>
          <Segments label="Level" choices={LEVELS} value={level} onChange={setLevel} />
          <SearchBox label="Search the log" value={search} onChange={(q) => setParams({ q }, true)} />
          <Button icon={Trash2} disabled={!logs.data?.length} onClick={() => clear.mutate()}>
            Clear
          </Button>
        </div>
        <ErrorNotice error={clear.error} />
        <Loaded query={logs}>
          {(all) => {
            const shown = all.filter(
              (it) =>
                (level === "all" || it.level.toLowerCase() === level) &&
                it.message.toLowerCase().includes(search.toLowerCase()),
            );
            if (!shown.length)
              return (
                <Empty
                  icon={ScrollText}
                  title={all.length ? "No message matches" : "Nothing has been logged"}
                />
              );
            return (
              <div className="scroll" tabIndex={0}>
                <table className="logs">
                  <thead>
                    <tr>
                      <th>Time</th>
                      <th>Level</th>
                      <th>Message</th>
                    </tr>
                  </thead>
                  <tbody>
                    {shown.map((record) => (
                      <tr key={record.id}>
                        <td className="number faint" title={record.time}>
                          {new Date(record.time).toLocaleTimeString()}
                        </td>
                        <td>
                          <span className={`badge ${record.level.toLowerCase()}`}>
                            {words(record.level.toLowerCase())}
                          </span>
                        </td>
                        <td>
                          <pre>{record.message}</pre>
                        </td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              </div>
            );
          }}
        </Loaded>
      </div>
    </div>
  );
}
