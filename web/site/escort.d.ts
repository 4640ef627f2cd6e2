// What the build generates from `src/app/site.rs`.
export default function init(options: { module_or_path: Promise<Response> }): Promise<unknown>;
export function run(): void;
export function simulate(level: string, replay: string, ticks: number): string;
