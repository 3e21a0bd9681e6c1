import { useQuery } from "@tanstack/react-query";
import { api, data, type Schemas } from "./client";
import { finished } from "./jobs";

export const useServerStatus = () =>
  useQuery({ queryKey: ["status"], queryFn: () => data(api.GET("/api/status")) });

/** No event tells that an app has drawn more frames, so a running one is polled. */
export const useDevice = () =>
  useQuery({
    queryKey: ["device"],
    queryFn: () => data(api.GET("/api/device")),
    refetchInterval: (query) => (query.state.data?.session ? 1000 : false),
  });

export const useTargets = () =>
  useQuery({ queryKey: ["targets"], queryFn: () => data(api.GET("/api/devices")), staleTime: 0 });

export const useApps = (serial: string | null | undefined) =>
  useQuery({
    queryKey: ["apps", serial],
    queryFn: () => data(api.GET("/api/app/packages", { params: { query: { serial: serial ?? undefined } } })),
    enabled: serial != null,
  });

export const connect = (body: Schemas["ConnectRequest"]) =>
  finished(data(api.POST("/api/connect", { body })));
export const launch = (body: Schemas["LaunchRequest"]) =>
  finished(data(api.POST("/api/session/launch", { body })));
export const disconnect = () => data(api.POST("/api/disconnect"));
export const capture = (body: Schemas["CaptureRequest"]) =>
  finished<Schemas["CaptureResult"]>(data(api.POST("/api/capture", { body })));
export const tryShader = (body: Schemas["TrialRequest"]) =>
  finished<Schemas["TrialResult"]>(data(api.POST("/api/session/shader", { body })));

export const trialPictureUrl = (id: number) => `/api/session/pictures/${id}`;
