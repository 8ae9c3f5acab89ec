using static Troupe.Native;

namespace Troupe;

/// <summary>
/// One character as it should be drawn now. It is the same object for as long as the character stays in view,
/// and <see cref="TroupeClient.ReadCharacters"/> refreshes it.
/// </summary>
public sealed unsafe class Character
{
    private readonly UpperLayer upper = new();
    // Its pointers are not followed after Refresh, since the library soon frees what they point to.
    private troupe_character row;
    private Word name = Word.Empty, body = Word.Empty, stance = Word.Empty, posture = Word.Empty;
    private Word state = Word.Empty, clip = Word.Empty, facing = Word.Empty;
    private Word upperState = Word.Empty, upperClip = Word.Empty;

    internal Character() { }

    public ulong Entity => row.entity;
    public string Name => name.Text;
    public string Body => body.Text;
    /// <summary>Equal for those who are drawn alike. Read the look again when it changes.</summary>
    public ulong AppearanceKey => row.appearance_key;
    /// <summary>Changes with the effects, tags and properties in its look.</summary>
    public ulong FactsKey => row.facts_key;
    /// <summary>The public ones. A corpse has none.</summary>
    public Rows<VitalPercent> Vitals { get; } = new();

    public Vec3 Position => new(row.position[0], row.position[1], row.position[2]);
    public double Yaw => row.yaw;
    public double Heading => row.heading;
    public double Speed => row.speed;
    public double HeadPitch => row.head_pitch;
    /// <summary>From the body's yaw.</summary>
    public double HeadYaw => row.head_yaw;
    public double Scale => row.scale;
    public string Stance => stance.Text;
    public string Posture => posture.Text;
    /// <summary>The entity of a fixture.</summary>
    public ulong? Seat => EntityOrNull(row.seat);
    /// <summary>The entity of a prop.</summary>
    public ulong? Carrying => EntityOrNull(row.carrying);
    /// <summary>The entity that it rides.</summary>
    public ulong? Mount => EntityOrNull(row.mount);

    /// <summary>The activity, such as "run_fwd".</summary>
    public string State => state.Text;
    public string? Clip => TextOrNull(clip);
    public double Rate => row.rate;
    public bool Loop => Is(TROUPE_IS_LOOPING);
    /// <summary>Seconds since a timed state began.</summary>
    public double? Elapsed => SecondsOrNull(row.elapsed);
    /// <summary>Seconds that a timed state lasts.</summary>
    public double? Length => SecondsOrNull(row.length);
    /// <summary>Seconds to blend into this state.</summary>
    public double Fade => row.fade;
    public double Crossfade => row.crossfade;
    public UpperLayer? Upper => upperState.Text.Length > 0 ? upper : null;
    /// <summary>For sprites, such as "south_east".</summary>
    public string Facing => facing.Text;

    public bool Self => Is(TROUPE_IS_SELF);
    /// <summary>Oneself, placed anew in the last update: a camera should cut.</summary>
    public bool Snapped => Is(TROUPE_IS_SNAPPED);
    public bool Corpse => Is(TROUPE_IS_CORPSE);
    public bool Dead => Is(TROUPE_IS_DEAD);
    public bool Airborne => Is(TROUPE_IS_AIRBORNE);
    public bool Swimming => Is(TROUPE_IS_SWIMMING);
    public bool Guard => Is(TROUPE_IS_GUARDING);
    /// <summary>Its pieces hang where <see cref="Attachment.Stowed"/> says.</summary>
    public bool Stowed => Is(TROUPE_IS_STOWED);

    internal void Refresh(troupe_character* from, Words words)
    {
        row = *from;
        words.Refresh(ref name, from->name);
        words.Refresh(ref body, from->body);
        words.Refresh(ref stance, from->stance);
        words.Refresh(ref posture, from->posture);
        words.Refresh(ref state, from->state);
        words.Refresh(ref clip, from->clip);
        words.Refresh(ref facing, from->facing);
        words.Refresh(ref upperState, from->upper_state);
        if (Upper != null) RefreshUpper(words);
        if (from->vital_count > 0 || Vitals.Count > 0) RefreshVitals(words);
    }

    private static ulong? EntityOrNull(ulong entity) => entity != 0 ? entity : null;

    private static double? SecondsOrNull(double seconds) => seconds >= 0 ? seconds : null;

    private static string? TextOrNull(Word word) => word.Text.Length > 0 ? word.Text : null;

    private bool Is(uint flag) => (row.flags & flag) != 0;

    private void RefreshUpper(Words words)
    {
        words.Refresh(ref upperClip, row.upper_clip);
        upper.State = upperState.Text;
        upper.Clip = TextOrNull(upperClip);
        upper.Loop = Is(TROUPE_IS_UPPER_LOOPING);
        upper.Elapsed = SecondsOrNull(row.upper_elapsed);
        upper.Length = SecondsOrNull(row.upper_length);
        upper.Fade = row.upper_fade;
    }

    private void RefreshVitals(Words words)
    {
        Vitals.Items.Clear();
        for (int index = 0; index < row.vital_count; index++)
        {
            Vitals.Items.Add(new(words.Of(BytesOf(row.vital_keys[index])).Text, row.vital_percents[index]));
        }
    }
}

/// <summary>A whole percent, which is 0 only if the vital is 0.</summary>
public readonly record struct VitalPercent(string Key, int Percent);

/// <summary>A second clip for the spine and above, played at rate 1.</summary>
public sealed class UpperLayer
{
    internal UpperLayer() { }

    public string State { get; internal set; } = "";
    /// <summary>Null if the body has none, and then nothing is layered.</summary>
    public string? Clip { get; internal set; }
    public bool Loop { get; internal set; }
    public double? Elapsed { get; internal set; }
    public double? Length { get; internal set; }
    public double Fade { get; internal set; }
}
