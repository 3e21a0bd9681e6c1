/**
 * A ref for a picture. A browser goes on loading one that has left the page, and a few slow ones
 * would hold all six of its connections while the next view waits for its data.
 */
export const abandonWhenGone = (picture: HTMLImageElement) => () =>
  // React calls this before it removes the element, and also when it only hides or checks it.
  queueMicrotask(() => picture.isConnected || picture.removeAttribute("src"));
