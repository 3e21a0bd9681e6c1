import { ImageOff, LoaderCircle } from "lucide-react";
import { useState } from "react";
import { abandonWhenGone } from "./abandon";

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
  const [loaded, setLoaded] = useState<string>();
  const [failed, setFailed] = useState<string>();
  return (
    <div className={`picture ${className}`}>
      {src && src !== failed ? (
        <>
          <img
            ref={abandonWhenGone}
            src={src}
            alt={alt}
            loading="lazy"
            draggable={false}
            onLoad={() => setLoaded(src)}
            onError={() => setFailed(src)}
          />
          {src !== loaded && <LoaderCircle className="spin" aria-label="Loading the picture" />}
        </>
      ) : (
        <ImageOff aria-label="No picture" />
      )}
    </div>
  );
}
