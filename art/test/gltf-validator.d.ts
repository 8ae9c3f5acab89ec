declare module "gltf-validator" {
  export interface Message {
    code: string;
    pointer?: string;
    /** 0 is an error, 1 a warning, and higher ones are remarks. */
    severity: number;
  }
  export function validateBytes(bytes: Uint8Array): Promise<{ issues: { messages: Message[] } }>;
}
