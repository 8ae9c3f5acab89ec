using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Troupe;

/// <summary>troupe.h under its own names. Every type is blittable, so nothing is marshalled.</summary>
internal static unsafe class Native
{
    private const string Library = "troupe";

    public const int TROUPE_API_VERSION = 2;
    public const int TROUPE_SOCKET_OPEN = 1;
    public const int TROUPE_SOCKET_CLOSE = 2;
    public const double TROUPE_FULL_SPEED = 1000;
    public const uint TROUPE_REPORT_AIRBORNE = 1;
    public const uint TROUPE_REPORT_SWIMMING = 2;
    public const uint TROUPE_IS_SELF = 1 << 0;
    public const uint TROUPE_IS_SNAPPED = 1 << 1;
    public const uint TROUPE_IS_CORPSE = 1 << 2;
    public const uint TROUPE_IS_DEAD = 1 << 3;
    public const uint TROUPE_IS_AIRBORNE = 1 << 4;
    public const uint TROUPE_IS_SWIMMING = 1 << 5;
    public const uint TROUPE_IS_GUARDING = 1 << 6;
    public const uint TROUPE_IS_LOOPING = 1 << 7;
    public const uint TROUPE_IS_STOWED = 1 << 8;
    public const uint TROUPE_IS_UPPER_LOOPING = 1 << 9;

    [StructLayout(LayoutKind.Sequential)]
    public struct troupe_character
    {
        public ulong entity, appearance_key, seat, carrying;
        public fixed double position[3];
        public double yaw, heading, speed, head_pitch, head_yaw, scale, rate, elapsed, crossfade;
        public byte* name, body, stance, posture, state, clip, facing;
        public uint flags;
        public ulong facts_key;
        public byte** vital_keys;
        public byte* vital_percents;
        public uint vital_count;
        public ulong mount;
        public double length, fade, upper_elapsed, upper_length, upper_fade;
        public byte* upper_state, upper_clip;
    }

    [DllImport(Library)] public static extern int troupe_api_version();
    [DllImport(Library)] public static extern byte* troupe_error_code();
    [DllImport(Library)] public static extern byte* troupe_error_message();

    [DllImport(Library)] public static extern uint troupe_client_create(byte* options_json, uint cached);
    [DllImport(Library)] public static extern int troupe_client_destroy(uint client);
    [DllImport(Library)] public static extern int troupe_client_status(uint client);
    [DllImport(Library)] public static extern int troupe_client_join(uint client, byte* name, byte* create_json);
    [DllImport(Library)] public static extern int troupe_client_set_token(uint client, byte* token);
    [DllImport(Library)] public static extern int troupe_client_delete_character(uint client, byte* name);
    [DllImport(Library)] public static extern int troupe_client_link(uint client, byte* token);

    [DllImport(Library)] public static extern int troupe_client_update(uint client, double now_ms);
    [DllImport(Library)] public static extern int troupe_client_connected(uint client, double now_ms);
    [DllImport(Library)] public static extern int troupe_client_disconnected(uint client, byte* why, double now_ms);
    [DllImport(Library)] public static extern int troupe_client_receive(uint client, void* bytes, nuint size, double now_ms);
    [DllImport(Library)] public static extern int troupe_client_take_outgoing(uint client, void* buffer, nuint capacity);
    [DllImport(Library)] public static extern int troupe_client_receive_datagram(uint client, void* bytes, nuint size, double now_ms);
    [DllImport(Library)] public static extern int troupe_client_take_datagram(uint client, void* buffer, nuint capacity);

    [DllImport(Library)] public static extern int troupe_client_command(uint client, byte* line);
    [DllImport(Library)] public static extern int troupe_client_send(uint client, byte* command_json);
    [DllImport(Library)] public static extern byte* troupe_client_poll(uint client);
    [DllImport(Library)] public static extern byte* troupe_client_read(uint client, byte* view, byte* arguments_json);

    [DllImport(Library)]
    public static extern int troupe_client_set_controls(
        uint client, double heading, double facing, int gait, double speed, double head_pitch, double head_yaw);
    [DllImport(Library)]
    public static extern int troupe_client_report(
        uint client, double x, double y, double z, double velocity_x, double velocity_y, double velocity_z, uint flags);
    [DllImport(Library)]
    public static extern int troupe_client_characters(uint client, troupe_character* rows, nuint capacity, nuint row_size);

    [DllImport(Library)] public static extern uint troupe_client_content(uint client);
    [DllImport(Library)] public static extern int troupe_content_save(uint content, void* buffer, nuint capacity);
    [DllImport(Library)] public static extern uint troupe_content_load(void* bytes, nuint size);
    [DllImport(Library)] public static extern int troupe_content_destroy(uint content);
    [DllImport(Library)] public static extern byte* troupe_content_read(uint content, byte* view, byte* arguments_json);

    public static void RequireVersion()
    {
        int version = troupe_api_version();
        if (version < TROUPE_API_VERSION)
        {
            throw new TroupeException(
                "version_mismatch", $"The native library has API version {version}, but this package needs {TROUPE_API_VERSION}.");
        }
    }

    public static int Check(int result) => result >= 0 ? result : throw Failure();

    public static uint Check(uint handle) => handle != 0 ? handle : throw Failure();

    public static Span<byte> Check(byte* text) => text != null ? BytesOf(text) : throw Failure();

    public static Span<byte> BytesOf(byte* text)
    {
        int length = 0;
        while (text[length] != 0) length++;
        return new(text, length);
    }

    /// <summary>Text as C takes it. A NUL is refused, since it would cut the text short.</summary>
    public static byte[]? Utf8(string? text)
    {
        if (text == null) return null;
        if (text.Contains('\0')) throw new TroupeException("bad_request", "The text has a NUL character.");
        return Encoding.UTF8.GetBytes(text + '\0');
    }

    private static TroupeException Failure() => new(
        Encoding.UTF8.GetString(BytesOf(troupe_error_code())), Encoding.UTF8.GetString(BytesOf(troupe_error_message())));
}
