import { useQuery } from "@tanstack/react-query";
import { api, body, data, type Schemas } from "./client";

export type Project = Schemas["Project"] & { versions: Schemas["Version"][] };

const project = (project_id: string) => ({ params: { path: { project_id } } });
const version = (version_id: string) => ({ params: { path: { version_id } } });

async function withVersions(it: Schemas["Project"]): Promise<Project> {
  return { ...it, versions: await data(api.GET("/api/data/projects/{project_id}/versions", project(it.id))) };
}

export const useProjects = () =>
  useQuery({
    queryKey: ["projects"],
    queryFn: async () => Promise.all((await data(api.GET("/api/data/projects"))).map(withVersions)),
  });

export const addProject = (name: string) => data(api.POST("/api/data/projects", { body: { name } }));
export const renameProject = (id: string, name: string) =>
  data(api.PUT("/api/data/projects/{project_id}", { ...project(id), body: { name } }));
export const deleteProject = (id: string) => body(api.DELETE("/api/data/projects/{project_id}", project(id)));

export const addVersion = (projectId: string, name: string) =>
  data(api.POST("/api/data/projects/{project_id}/versions", { ...project(projectId), body: { name } }));
export const renameVersion = (id: string, name: string) =>
  data(api.PUT("/api/data/versions/{version_id}", { ...version(id), body: { name } }));
export const deleteVersion = (id: string) => body(api.DELETE("/api/data/versions/{version_id}", version(id)));
