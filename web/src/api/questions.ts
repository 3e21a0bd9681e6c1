import { useQuery } from "@tanstack/react-query";
import { api, body, data, type Schemas } from "./client";

const question = (question_id: string) => ({ params: { path: { question_id } } });
const dashboard = (dashboard_id: string) => ({ params: { path: { dashboard_id } } });

export const useAnswer = (
  snapshot_id: number,
  name: string,
  parameters: Record<string, unknown>,
  enabled = true,
) =>
  useQuery({
    queryKey: ["answer", snapshot_id, name, parameters],
    queryFn: () =>
      data(
        api.POST("/api/data/models/{name}/run", {
          params: { path: { name }, query: { snapshot_id } },
          body: parameters,
        }),
      ),
    enabled,
  });

export const useQuestions = () =>
  useQuery({ queryKey: ["questions", "saved"], queryFn: () => data(api.GET("/api/data/questions")) });
export const useDashboards = () =>
  useQuery({ queryKey: ["questions", "dashboards"], queryFn: () => data(api.GET("/api/data/dashboards")) });

export const addQuestion = (fields: Schemas["QuestionFields"]) =>
  data(api.POST("/api/data/questions", { body: fields }));
export const changeQuestion = (id: string, fields: Schemas["QuestionFields"]) =>
  data(api.PUT("/api/data/questions/{question_id}", { ...question(id), body: fields }));
export const deleteQuestion = (id: string) =>
  body(api.DELETE("/api/data/questions/{question_id}", question(id)));

export const saveDashboard = (id: string | undefined, fields: Schemas["DashboardFields"]) =>
  data(
    id
      ? api.PUT("/api/data/dashboards/{dashboard_id}", { ...dashboard(id), body: fields })
      : api.POST("/api/data/dashboards", { body: fields }),
  );
export const deleteDashboard = (id: string) =>
  body(api.DELETE("/api/data/dashboards/{dashboard_id}", dashboard(id)));
