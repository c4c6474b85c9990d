import type { RosLink } from "./link.ts";
import type { RosSettings } from "./settings.ts";

/** Only `driver: rosbridge` has a `url`. Each transport's package loads only when it is used. */
export async function openLink({ url, namespace, connectTimeoutS }: RosSettings): Promise<RosLink> {
  if (url === undefined) return (await import("./native-link.ts")).openNativeLink(namespace);
  const { BridgeLink } = await import("./bridge-link.ts");
  return BridgeLink.open(url, namespace, connectTimeoutS * 1000);
}
