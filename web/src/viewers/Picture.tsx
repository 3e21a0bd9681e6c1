import { ImageOff } from "lucide-react";
import { useState } from "react";

/** A picture fitted into a box, or a mark where there is none. */
export function Picture({
  src,
  alt,
  className = "",
}: {
  src: string | undefined;
  alt: string;
  className?: string;
}) {
  const [failed, setFailed] = useState<string>();
  return (
    <div className={`picture ${className}`}>
      {src && src !== failed ? (
        <img src={src} alt={alt} loading="lazy" draggable={false} onError={() => setFailed(src)} />
      ) : (
        <ImageOff aria-label="No picture" />
      )}
    </div>
  );
}
