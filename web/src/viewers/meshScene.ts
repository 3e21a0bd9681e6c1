import {
  Box3,
  DirectionalLight,
  DoubleSide,
  HemisphereLight,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  MeshNormalMaterial,
  PerspectiveCamera,
  Points,
  PointsMaterial,
  Scene,
  Sphere,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";

export type MeshStyle = "solid" | "wireframe" | "normals";

const BLUE = 0x5b8def;

/** Draws Wavefront OBJ text into `stage`, and again only when the view changes. */
export function showMesh(stage: HTMLElement, obj: string) {
  const model = new OBJLoader().parse(obj);
  const { center, radius } = new Box3().setFromObject(model).getBoundingSphere(new Sphere());
  if (!(radius > 0 && Number.isFinite(radius))) throw new Error("Its vertices have no extent.");
  model.scale.setScalar(1 / radius);
  model.position.copy(center).multiplyScalar(-1 / radius);

  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { alpha: true, antialias: true });
  if (!context) throw new Error("This browser has no WebGL 2.");
  const renderer = new WebGLRenderer({ canvas, context, alpha: true });
  canvas.tabIndex = 0;
  canvas.setAttribute("aria-label", "Mesh. Drag or Shift with arrows turns it.");
  stage.prepend(canvas);

  const camera = new PerspectiveCamera(35, 1, 0.01, 100);
  camera.position.set(1.6, 1.2, 3);
  const headlight = new DirectionalLight(0xffffff, 1.7);
  headlight.position.set(-1, 2, 1);
  const scene = new Scene().add(model, camera.add(headlight), new HemisphereLight(0xffffff, 0x30343c, 1.1));
  const render = () => renderer.render(scene, camera);
  const controls = new OrbitControls(camera, canvas);
  controls.listenToKeyEvents(canvas);
  controls.addEventListener("change", render);

  const observer = new ResizeObserver(() => {
    renderer.setPixelRatio(devicePixelRatio);
    renderer.setSize(stage.clientWidth, stage.clientHeight, false);
    camera.aspect = stage.clientWidth / stage.clientHeight;
    camera.updateProjectionMatrix();
    render();
  });
  observer.observe(stage);

  const materials = {
    solid: new MeshLambertMaterial({ color: 0xa9b3c6, side: DoubleSide, flatShading: true }),
    wireframe: new MeshBasicMaterial({ color: BLUE, wireframe: true }),
    normals: new MeshNormalMaterial({ side: DoubleSide }),
  };
  for (const part of model.children) {
    if (part instanceof LineSegments) part.material = new LineBasicMaterial({ color: BLUE });
    if (part instanceof Points)
      part.material = new PointsMaterial({ color: BLUE, size: 3, sizeAttenuation: false });
  }

  return {
    reset: () => controls.reset(),
    zoom(factor: number) {
      camera.position.sub(controls.target).divideScalar(factor).add(controls.target);
      controls.update();
    },
    setStyle(style: MeshStyle) {
      for (const part of model.children) if (part instanceof Mesh) part.material = materials[style];
      render();
    },
    dispose() {
      observer.disconnect();
      controls.dispose();
      renderer.dispose();
      // Browsers allow a page few contexts, and losing this one frees its buffers.
      renderer.forceContextLoss();
      canvas.remove();
    },
  };
}
